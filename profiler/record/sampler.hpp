#pragma once

#include <chrono>
#include <random>

#include <tare/detail/cursor.hpp>

#include "profiler/base/polling_thread.hpp"

namespace tare::detail {

/// The thread that reads where a sampled recording's threads are. It only reads their memory, and
/// sends them no signal.
class PlaceSampler {
public:
    /// Throws as std::thread does.
    PlaceSampler(Channel& channel, Epoch epoch);
    PlaceSampler(const PlaceSampler&) = delete;
    PlaceSampler& operator=(const PlaceSampler&) = delete;
    ~PlaceSampler() { thread_.stop(); }

private:
    /// Returns how long to wait for the next.
    std::chrono::nanoseconds take_sample() noexcept;

    Channel& channel_;
    Epoch epoch_;
    Ticks began_ns_;
    Ticks last_ns_;
    std::minstd_rand random_;
    bool has_exact_timer_ = false;
    PollingThread thread_;
};

/// Gives the recording `epoch` its sampler, if it is still running. Throws as std::thread does.
void start_sampler(Channel& channel, Epoch epoch);

}  // namespace tare::detail
