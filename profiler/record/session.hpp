#pragma once

#include <memory>
#include <mutex>

#include <tare/detail/cursor.hpp>

#include "profiler/record/recorded_blocks.hpp"
#include "profiler/record/sampler.hpp"
#include "profiler/record/session_mutex.hpp"
#include "profiler/record/steady_clock.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

/// A recording while it runs. Guarded by `session_mutex`.
struct Session {
    Setup setup;
    Anchor start;
    SteadyClock steady_clock;
    std::uint64_t start_unix_ns = 0;
    Ticks usage_period = 0;  ///< As UsageMeter takes it.
    Writer* writers = nullptr;
    std::size_t writer_count = 0;
    /// Full blocks, and the last ones of threads that have exited; oldest first.
    BlockList sealed;
    /// For a flight recorder: at most one for each thread.
    BlockList prologues;
    /// Of the sealed blocks and the writers'. Prologues lie outside the limit.
    std::size_t bytes = 0;
    Losses losses;
    std::uint64_t stray_ends = 0;
    std::uint32_t discards = 0;
    // For sampling mode.
    SampledThreads sampled;
    std::unique_ptr<CallTreeSampler> sampler;
    bool needs_sampler = false;  ///< The next thread to join starts one.

    /// As of the steady clock's latest anchor.
    [[nodiscard]] SessionProgress progress() const noexcept;

    void add(Writer& writer) noexcept;
    /// Also shuts the writer's hot path and takes over its counts of what was dropped.
    void remove(Writer& writer) noexcept;
    /// Takes the writer's block, if it has one. The writer goes on in `successor`, which may be
    /// null.
    void seal_block_of(Writer& writer, Block* successor) noexcept;
};

/// The writer's recording, unless it has stopped. Needs the session lock.
inline Session* session_of(const Writer& writer) noexcept {
    const Epoch id = writer.channel->session_id.load_relaxed();
    return id == writer.session_id ? writer.channel->session : nullptr;
}

/// Returns the session's id, which is also its epoch unless it is in a file, and so may be paused.
/// Throws std::logic_error if `channel` is recording already, and std::system_error if a sampler is
/// wanted and cannot be started. A recording in a file starts its sampler at its first event.
Epoch start_session(Channel& channel, const Setup& setup);

/// Both take what the threads have published, and return null if `epoch` is not running. If they
/// throw std::bad_alloc before they have it, it runs on.
std::shared_ptr<const RecordedBlocks> snapshot_session(Channel& channel, Epoch epoch,
                                                       bool wait_for_devices = true);
std::shared_ptr<const RecordedBlocks> stop_session(Channel& channel, Epoch epoch);

/// An epoch runs until a pause or the stop, and a session's id until the stop.
inline bool is_running(const Channel& channel, Epoch epoch) noexcept {
    return epoch != off &&
           (channel.epoch.load_relaxed() == epoch || channel.session_id.load_relaxed() == epoch);
}

/// Calls `change` with the session, under its lock, if `epoch` is running.
void change_if_running(Channel& channel, Epoch epoch, auto change) noexcept {
    if (session_mutex.is_held_by_this_thread()) {
        return;
    }
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        change(*channel.session);
    }
}

// These two need the session lock, and a session in a file.
/// From now on a range costs what it does with no recording. Threads keep their blocks.
void pause_session(Channel& channel) noexcept;
/// Threads join again at their next event, and no range from before the pause ends in the
/// recording.
void resume_session(Channel& channel) noexcept;

/// Stops `epoch`, if it is running, and keeps nothing.
void discard_session(Channel& channel, Epoch epoch) noexcept;

/// For an unmatched end that a layer keeps out of the events, where it would end another range.
void count_stray_end(Channel& channel, Epoch epoch) noexcept;

/// For a scope that ends when it is not its thread's innermost range.
void count_end_out_of_order(Channel& channel, Epoch epoch) noexcept;

/// For an event that a layer could not even offer to the recorder.
void count_lost_event(Channel& channel, Epoch epoch, Kind kind) noexcept;

/// In the child of a fork, with the lock held: the recording goes on, but empty.
void empty_session(Channel& channel, Cursor& own) noexcept;

}  // namespace tare::detail
