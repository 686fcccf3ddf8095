#pragma once

#include <tare/detail/cursor.hpp>

namespace tare::detail {

/// For a channel that is about to record into a file. From now on a child of fork() goes on with an
/// empty recording, and any other child with none. `own_cursor` gives the calling thread's cursor
/// in the channel, which must be the value of an OnOwnPages.
///
/// Returns false if the kernel cannot do the second.
bool separate_from_children(Channel& channel, Cursor& (*own_cursor)() noexcept) noexcept;

}  // namespace tare::detail
