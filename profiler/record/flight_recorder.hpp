#pragma once

#include "profiler/record/session.hpp"

/// A flight recorder discards its oldest blocks. The ranges that began in them and are still open
/// go into their thread's prologue: a block that holds only their beginnings.
namespace tare::detail {

/// A thread's prologue keeps this many ranges, the innermost. Ranges that a longjmp left open would
/// otherwise gather without bound.
inline constexpr std::size_t most_prologue_ranges = 1024;

/// Fills in the skim of the writer's block, if it has one and keeps the newest. It is called just
/// before the block is sealed, by its own thread and without the lock, while the block is in the
/// cache.
void skim_block_of(Writer& writer) noexcept;

/// Moves the session's oldest sealed block to `discarded`, and counts as lost all that does not go
/// into a prologue. It reads no event of the block. Needs the session lock.
void discard_oldest_block(Session& session, BlockList& discarded) noexcept;

}  // namespace tare::detail
