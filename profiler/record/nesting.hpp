#pragma once

#include <cstdint>

#include <tare/detail/cursor.hpp>

/// The cold path's handling of a cursor's Nesting.
namespace tare::detail {

// Both need the session lock.
/// The number that the next thread to join any recording will get.
std::uint32_t next_joining() noexcept;
/// For a thread that joins the channel's recording.
void start_nesting(const Channel& channel, Cursor& cursor, bool has_own_clock) noexcept;

/// How many of the thread's open ranges, in the running recording, began after its nesting was
/// `checkpoint`. None did if another thread of the recording took the checkpoint.
std::uint64_t ranges_open_since(const Channel& channel, const Cursor& cursor,
                                Nesting checkpoint) noexcept;

}  // namespace tare::detail
