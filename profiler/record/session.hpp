#pragma once

#include <memory>
#include <mutex>

#include <tare/detail/cursor.hpp>

#include "profiler/record/setup.hpp"
#include "profiler/trace/trace_data.hpp"

namespace tare::detail {

/// A recording while it runs. Guarded by `session_mutex`.
struct Session {
    Setup setup;
    Anchor start;
    std::uint64_t start_unix_ns = 0;
    Cursor* writers = nullptr;
    std::size_t writer_count = 0;
    /// Full blocks, and the last ones of threads that have exited; oldest first.
    BlockList sealed;
    /// For a flight recorder: each thread's ranges that began in discarded blocks and are still
    /// open.
    BlockList prologues;
    /// Of the sealed blocks and the writers'. Prologues lie outside the limit.
    std::size_t bytes = 0;
    Losses losses;
    std::uint64_t refill_ns = 0;
    std::uint64_t stray_ends = 0;

    void add(Cursor& cursor) noexcept;
    /// Also shuts the cursor's hot path and takes over its counts of what was dropped.
    void remove(Cursor& cursor) noexcept;
};

/// Taken to start, to stop, and when a thread joins, refills or exits; never for a plain event.
extern constinit std::mutex session_mutex;

/// The cursor's recording, if it is still running. Needs the session lock.
inline Session* session_of(const Cursor& cursor) noexcept {
    const bool running = cursor.channel->epoch.load(std::memory_order_relaxed) == cursor.epoch;
    return running ? cursor.channel->session : nullptr;
}

/// Throws std::logic_error if `channel` is recording already.
Epoch start_session(Channel& channel, const Setup& setup);

/// Both take what the threads have published, and return null if `epoch` is not running. If they
/// throw std::bad_alloc before they have it, it runs on.
std::shared_ptr<const TraceData> snapshot_session(Channel& channel, Epoch epoch,
                                                  bool wait_for_devices = true);
std::shared_ptr<const TraceData> stop_session(Channel& channel, Epoch epoch);

/// Stops `epoch`, if it is running, and keeps nothing.
void discard_session(Channel& channel, Epoch epoch) noexcept;

/// For an unmatched end that a layer keeps out of the events, where it would end another range.
void count_stray_end(Channel& channel, Epoch epoch) noexcept;

/// In the child of a fork, with the lock held: the recording goes on, but empty.
void empty_session(Channel& channel, Cursor& own) noexcept;

}  // namespace tare::detail
