#pragma once

#include <chrono>
#include <random>

#include <tare/detail/cursor.hpp>

#include "profiler/base/polling_thread.hpp"

namespace tare::detail {

struct Session;
struct Writer;

/// The thread that reads where a sampled recording's threads are. It only reads their memory, and
/// sends them no signal.
class CallTreeSampler {
public:
    /// Throws as std::thread does.
    CallTreeSampler(Channel& channel, Epoch epoch);
    CallTreeSampler(const CallTreeSampler&) = delete;
    CallTreeSampler& operator=(const CallTreeSampler&) = delete;
    ~CallTreeSampler() { thread_.stop(); }

    /// After a pause, it samples at once, and as often as at the start. Needs the session lock.
    void start_again(Ticks now_ns) noexcept;

private:
    /// Returns how long to wait for the next.
    std::chrono::nanoseconds take_sample() noexcept;

    Channel& channel_;
    Epoch epoch_;
    Ticks began_ns_;
    std::minstd_rand random_;
    bool has_exact_timer_ = false;
    PollingThread thread_;
};

// These two need the session lock. They account for time that an overdue sample would have had.
/// The writer's thread is about to exit.
void settle_exiting_thread(const Session& session, const Writer& writer) noexcept;
/// The recording is about to be read.
void settle_stalled_sampler(Session& session) noexcept;

/// Leaves a pause out of the next sample. Needs the session lock.
void resume_sampler(Session& session) noexcept;

/// Gives the recording with the id `epoch` its sampler, if it is still running. Throws as
/// std::thread does.
void start_sampler(Channel& channel, Epoch epoch);
/// The same, if the recording needs one and has not tried yet. On failure it warns.
void start_sampler_if_due(Channel& channel, Epoch epoch) noexcept;

}  // namespace tare::detail
