#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include <tare/detail/event.hpp>

namespace tare::detail {

struct Block;
struct Session;

/// Numbers each recording, so that a scope can tell whether its own is still the one running.
using Epoch = std::uint32_t;
inline constexpr Epoch off = 0;

/// What all threads share of one recorder. It has a cache line to itself, as every event reads it.
struct alignas(64) Channel {
    std::atomic<Epoch> epoch{off};
    /// Spares dropped events the lock. Relaxed: a stale value costs one lock or one more drop.
    std::atomic<bool> full{false};
    Session* session = nullptr;  ///< Guarded by the session lock.
};

/// One thread's place in one recorder.
struct Cursor {
    /// Words before this are complete: a release store publishes each event to the stopper.
    std::atomic<Word*> next{nullptr};
    /// The address at which the block ends, or 0 to send every event down the cold path. Relaxed:
    /// a writer that misses the stopper's 0 adds an unread event to a block that it still holds.
    std::atomic<std::uintptr_t> limit{0};
    Ticks last = 0;
    void* side_store = nullptr;

    // The rest is for the cold path.
    Block* block = nullptr;
    Channel* channel = nullptr;
    Ticks (*read_clock)() noexcept = nullptr;
    Cursor* next_in_session = nullptr;
    Cursor* previous_in_session = nullptr;
    Cursor* next_in_thread = nullptr;
    // Relaxed: a drop that races with the stop may go uncounted, as a late event goes unread.
    std::atomic<std::uint64_t> dropped_ranges{0};
    std::atomic<std::uint64_t> dropped_marks{0};
    std::atomic<std::uint64_t> dropped_inputs{0};
    Epoch epoch = off;
    bool has_refilled = false;
    bool starved = false;             ///< The last refill failed.
    std::uint32_t skipped_depth = 0;  ///< Dropped ranges that are still open.
    std::uint32_t lost_ends = 0;      ///< Recorded ranges that ended while there was no room.
};

// No destructor means no guard on access, and a cursor that works while its thread exits.
static_assert(std::is_trivially_destructible_v<Cursor>);

/// The cold path: joins the recording, refills, reads the clock and writes the header as needed.
/// Returns where the payload goes, or null if the event is not to be recorded.
Word* reserve(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind,
              std::size_t payload_words) noexcept;

}  // namespace tare::detail
