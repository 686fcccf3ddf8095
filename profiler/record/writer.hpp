#pragma once

#include <tare/detail/cursor.hpp>

namespace tare::detail {

/// Enters the calling thread into the recording `epoch`, with no block yet. Fails if that recording
/// has stopped, or if the thread is too far into its exit to be entered: then `kind` is counted.
bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept;

/// At a thread's exit. Keeps only what was written, so that memory follows events rather than
/// threads. It is called for every cursor but those that came with their `channel` set.
void leave_for_good(Cursor& cursor) noexcept;

/// The end of a block is kept for the ends of open ranges, in case no next block is to be had.
inline constexpr std::size_t reserved_words = 64;

/// Hands in the cursor's block and gives it room for `words` beside the reserve. On failure its hot
/// path is shut, and it may keep its block.
bool refill(Cursor& cursor, std::size_t words) noexcept;

}  // namespace tare::detail
