#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tare::detail {

inline std::int64_t scaled_time(std::int64_t time_ns, double factor) {
    return std::llround(std::fmin(factor * static_cast<double>(time_ns), 1e18));
}

/// The sum of a trace's calibrations. A span's own overhead assumes uninterrupted events; this
/// struct says how much interruptions added to the overhead overall.
struct Calibration {
    /// The relative uncertainty of a summed overhead. Fences keep a range's work from overlapping
    /// the work around it, which no probe can measure.
    static constexpr double uncertain_share = 0.2;

    /// The probes' total event count and duration.
    std::uint64_t events = 0;
    double probes_ns = 0;
    /// The time that interruptions add to `probes_ns` of thread time.
    double interrupted_ns = 0;
    /// The ranges that a hook began, and the time that the hook added to them.
    std::uint64_t hooked_calls = 0;
    double hooks_ns = 0;

    Calibration& operator+=(const Calibration& more) noexcept {
        events += more.events;
        probes_ns += more.probes_ns;
        interrupted_ns += more.interrupted_ns;
        hooked_calls += more.hooked_calls;
        hooks_ns += more.hooks_ns;
        return *this;
    }

    /// False for invalid values, which a damaged file may hold.
    [[nodiscard]] bool is_sound() const noexcept {
        return std::isfinite(probes_ns + interrupted_ns + hooks_ns) && probes_ns >= 0 &&
               interrupted_ns >= 0 && hooks_ns >= 0;
    }

    /// The mean cost of a range. If hooks began any, it is that of those ranges.
    [[nodiscard]] double range_ns() const noexcept {
        const auto mean = [](double sum_ns, std::uint64_t count) {
            return count > 0 ? sum_ns / static_cast<double>(count) : 0;
        };
        return 2 * mean(probes_ns, events) + mean(hooks_ns, hooked_calls);
    }

    [[nodiscard]] double interrupted_share() const noexcept {
        return probes_ns > 0 ? interrupted_ns / probes_ns : 0;
    }

    [[nodiscard]] std::int64_t with_interruptions(std::int64_t overhead_ns) const {
        return scaled_time(overhead_ns, 1 + interrupted_share());
    }

    /// A sum of times less its overhead, and less the interruptions during that. Single calls are
    /// not corrected for interruptions, since few calls are interrupted.
    [[nodiscard]] std::int64_t corrected(std::int64_t sum_ns, std::int64_t overhead_ns) const {
        return std::max<std::int64_t>(0, sum_ns - with_interruptions(overhead_ns));
    }
};

}  // namespace tare::detail
