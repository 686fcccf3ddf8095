#include "profiler/record/sampler.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include <tare/detail/posix_clock.hpp>

#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// A short run needs its samples soon. A long one gets enough at a rate that costs less.
double mean_interval_ns(double elapsed_ns, std::size_t threads) noexcept {
    constexpr double shortest_ns = 100e3;
    constexpr double longest_ns = 1e6;
    constexpr double enough_samples = 20'000;
    // Each thread costs a few cache misses, under the session lock.
    constexpr double per_thread_ns = 4e3;
    return std::max(std::clamp(elapsed_ns / enough_samples, shortest_ns, longest_ns),
                    per_thread_ns * static_cast<double>(threads));
}

void charge(const CallTree& tree, std::int64_t length_ns) noexcept {
    auto& place = static_cast<SampledPlace&>(*tree.current.load_acquire());
    constexpr auto relaxed = std::memory_order_relaxed;
    const auto length = static_cast<double>(length_ns);
    place.self_ns.store(place.self_ns.load(relaxed) + length_ns, relaxed);
    place.squared_ns.store(place.squared_ns.load(relaxed) + length * length, relaxed);
}

}  // namespace

PlaceSampler::PlaceSampler(Channel& channel, Epoch epoch)
    : channel_{channel},
      epoch_{epoch},
      began_ns_{read_posix_clock(CLOCK_MONOTONIC)},
      last_ns_{began_ns_},
      random_{began_ns_} {
    thread_.start("tare sampler", [this] { return take_sample(); });
}

std::chrono::nanoseconds PlaceSampler::take_sample() noexcept {
    if (!std::exchange(has_exact_timer_, true)) {
        // With slack, the kernel would wake it together with the host's own timers.
        prctl(PR_SET_TIMERSLACK, 1UL);
    }
    std::size_t threads = 0;
    if (const std::lock_guard lock{session_mutex}; channel_.epoch.load_relaxed() == epoch_) {
        // A sample stands for all the time since the one before, however late it came.
        const Ticks now_ns = read_posix_clock(CLOCK_MONOTONIC);
        const auto length_ns = static_cast<std::int64_t>(now_ns - std::exchange(last_ns_, now_ns));
        Session& session = *channel_.session;
        for (const Writer* writer = session.writers; writer != nullptr;
             writer = writer->next_in_session) {
            charge(*writer->tree, length_ns);
        }
        const auto length = static_cast<double>(length_ns);
        SampleTally& tally = session.sampled.tally;
        tally = {tally.samples + 1, tally.total_ns + length, tally.squared_ns + length * length};
        threads = session.writer_count;
    }
    // At random, so that no period of the host's can keep step with it.
    const double wait_ns = mean_interval_ns(static_cast<double>(last_ns_ - began_ns_), threads) *
                           std::uniform_real_distribution{0.5, 1.5}(random_);
    return std::chrono::nanoseconds{static_cast<std::int64_t>(wait_ns)};
}

void start_sampler(Channel& channel, Epoch epoch) {
    auto sampler = std::make_unique<PlaceSampler>(channel, epoch);
    if (const std::lock_guard lock{session_mutex}; channel.epoch.load_relaxed() == epoch) {
        channel.session->sampler.swap(sampler);
    }
}

}  // namespace tare::detail
