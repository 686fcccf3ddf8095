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
    // For sampling mode.
    SampledThreads sampled;
    std::unique_ptr<PlaceSampler> sampler;
    bool has_lost_sampler = false;  ///< To a fork.

    void add(Writer& writer) noexcept;
    /// Also shuts the writer's hot path and takes over its counts of what was dropped.
    void remove(Writer& writer) noexcept;
    /// Takes the writer's block, if it has one. The writer goes on in `successor`, which may be
    /// null.
    void seal_block_of(Writer& writer, Block* successor) noexcept;
};

/// The writer's recording, if it is still running. Needs the session lock.
inline Session* session_of(const Writer& writer) noexcept {
    const Epoch epoch = writer.channel->epoch.load_relaxed();
    return epoch == writer.epoch ? writer.channel->session : nullptr;
}

/// Throws std::logic_error if `channel` is recording already, and std::system_error if a sampler is
/// wanted and cannot be started.
Epoch start_session(Channel& channel, const Setup& setup);

/// Both take what the threads have published, and return null if `epoch` is not running. If they
/// throw std::bad_alloc before they have it, it runs on.
std::shared_ptr<const RecordedBlocks> snapshot_session(Channel& channel, Epoch epoch,
                                                       bool wait_for_devices = true);
std::shared_ptr<const RecordedBlocks> stop_session(Channel& channel, Epoch epoch);

/// For a consumer that takes blocks while the recording runs: moves up to `most` of the oldest
/// sealed ones to `taken`. They count against the limit until give_back_room(). Absent if `epoch`
/// is not running.
std::optional<SessionProgress> take_sealed_blocks(Channel& channel, Epoch epoch, std::size_t most,
                                                  BlockList& taken) noexcept;
void give_back_room(Channel& channel, Epoch epoch, std::size_t bytes) noexcept;

inline std::optional<SessionProgress> progress_of(Channel& channel, Epoch epoch) noexcept {
    BlockList none;
    return take_sealed_blocks(channel, epoch, 0, none);
}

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
