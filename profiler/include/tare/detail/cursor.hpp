#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <tare/detail/event.hpp>

namespace tare::detail {

struct Block;
class Forwarder;
class RefillObserver;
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
    std::size_t ready_bytes = 0;  ///< How much of the block events may fill before the next step.
    Channel* channel = nullptr;
    Ticks (*read_clock)() noexcept = nullptr;
    RefillObserver* observer = nullptr;
    const Forwarder* forwarder = nullptr;  ///< Takes the events in place of a block.
    Cursor* next_in_session = nullptr;
    Cursor* previous_in_session = nullptr;
    Cursor* next_in_thread = nullptr;
    // Relaxed: a drop that races with the stop may go uncounted, as a late event goes unread.
    std::atomic<std::uint64_t> dropped_ranges{0};
    std::atomic<std::uint64_t> dropped_marks{0};
    std::atomic<std::uint64_t> dropped_inputs{0};
    Epoch epoch = off;
    bool has_back_end = false;  ///< The recording forwards, or times ranges on a device.
    bool has_refilled = false;
    bool starved = false;             ///< The last refill failed.
    std::uint32_t skipped_depth = 0;  ///< Dropped ranges that are still open.
    std::uint32_t lost_ends = 0;      ///< Recorded ranges that ended while there was no room.
    std::uint32_t forwarded = 0;      ///< Ranges that the forwarder has begun and not ended.
};

// No destructor means no guard on access, and a cursor that works while its thread exits.
static_assert(std::is_trivially_destructible_v<Cursor>);

/// The cold path: joins the recording, refills, reads the clock and writes the header as needed.
/// Returns where the payload goes, or null if the event is not to be recorded.
Word* reserve(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind,
              std::size_t payload_words) noexcept;

/// What a back end is told of an event.
struct Told {
    std::string_view name{};
    Link link{};
    bool is_backward = false;
};

/// After each event of a cursor that has a back end, whether or not it was `recorded`.
void tell_back_end(Cursor& cursor, Epoch epoch, Kind kind, const Told& told,
                   bool recorded) noexcept;

/// Ends all that the forwarder has open on this thread. Another tool's stack must not be left
/// unbalanced by a stop.
void close_forwarded(Cursor& cursor) noexcept;

}  // namespace tare::detail
