#include "profiler/record/steady_clock.hpp"

#include <cmath>

namespace tare::detail {
namespace {

double difference(Ticks later, Ticks earlier) noexcept {
    return static_cast<double>(static_cast<std::int64_t>(later - earlier));
}

}  // namespace

Anchor SteadyClock::follow(Anchor read) noexcept {
    Anchor now{read.ticks - jumps_, read.nanoseconds - monotonic_jumps_};
    const double elapsed_ns = difference(now.nanoseconds, latest_.nanoseconds);
    constexpr double least_tolerance_ns = 10e6;
    const bool was_set_back = elapsed_ns < -least_tolerance_ns && now.ticks > latest_.ticks;
    if (elapsed_ns < 0 && !was_set_back) {
        return latest_;  // Another thread read a later one, and came here first.
    }
    const double known_ns = difference(latest_.nanoseconds, first_.nanoseconds);
    const double known_ticks = difference(latest_.ticks, first_.ticks);
    if (known_ns > 0 && known_ticks > 0) {
        const double ticks_per_ns = known_ticks / known_ns;
        const double counted_ns = difference(now.ticks, latest_.ticks) / ticks_per_ns;
        // Far more than NTP may slew the monotonic clock, and than an anchor may be off.
        const double tolerance_ns =
            least_tolerance_ns + std::abs(elapsed_ns) * (0.002 + 200 / known_ns);
        if (!was_set_back &&
            (counted_ns > elapsed_ns + tolerance_ns || counted_ns < -tolerance_ns)) {
            now.ticks = latest_.ticks + static_cast<Ticks>(elapsed_ns * ticks_per_ns);
            jumps_ = read.ticks - now.ticks;
        } else if (was_set_back || counted_ns < elapsed_ns - tolerance_ns) {
            // The monotonic clock jumped. No event shows where, so it is left out of them all.
            now.nanoseconds = latest_.nanoseconds + static_cast<Ticks>(std::fmax(0, counted_ns));
            monotonic_jumps_ = read.nanoseconds - now.nanoseconds;
        }
    }
    if (difference(settled_.nanoseconds, start_.nanoseconds) < 1e9) {
        settled_ = now;
    }
    return latest_ = now;
}

}  // namespace tare::detail
