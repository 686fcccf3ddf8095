#pragma once

#include <tare/detail/cursor.hpp>

#include "profiler/record/block.hpp"

namespace tare::detail {

/// Enters the calling thread into the recording `epoch`, with no block yet. Fails if that recording
/// has stopped, or if the thread is too far into its exit to be entered: then `kind` is counted.
bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept;

/// At a thread's exit. Keeps only what was written, so that memory follows events rather than
/// threads. It is called for every cursor but those that came with their `channel` set.
void leave_for_good(Cursor& cursor) noexcept;

/// The end of a block is kept for the ends of open ranges, in case no next block is to be had.
inline constexpr std::size_t reserved_words = 64;

/// In words, with the reserve.
inline std::size_t room(const Cursor& cursor) noexcept {
    if (cursor.block == nullptr) {
        return 0;
    }
    const Word* const end =
        reinterpret_cast<const Word*>(cursor.block) + cursor.ready_bytes / sizeof(Word);
    return static_cast<std::size_t>(end - cursor.next.load(std::memory_order_relaxed));
}

/// Gives the cursor room for `words` beside the reserve, in its block or in a new one. On failure
/// its hot path is shut, and it may keep its block.
bool refill(Cursor& cursor, std::size_t words) noexcept;

}  // namespace tare::detail
