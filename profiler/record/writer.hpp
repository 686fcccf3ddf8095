#pragma once

#include <tare/detail/cursor.hpp>

namespace tare::detail {

/// Enters the calling thread into the recording `epoch`, with no block yet. Fails if that recording
/// has stopped, or if the thread is too far into its exit to be entered: then `kind` is counted.
bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept;

/// Hands in the cursor's block and gives it room for `words`. On failure it has no usable block.
bool refill(Cursor& cursor, std::size_t words) noexcept;

constexpr bool begins_range(Kind kind) noexcept {
    return kind == Kind::begin || kind == Kind::begin_text || kind == Kind::next;
}

constexpr bool ends_range(Kind kind) noexcept { return kind == Kind::end || kind == Kind::next; }

}  // namespace tare::detail
