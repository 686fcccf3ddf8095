#pragma once

#include <cmath>
#include <cstdint>

namespace tare::detail {

/// The sum of a trace's calibrations. Each span has its own overhead, at the cost that events had
/// while nothing interrupted them. This says how much interruptions added to that on the whole.
struct Calibration {
    /// How far the overhead in a sum may be off, as a share of it. Fences keep a range's work from
    /// overlapping the work around it, which no probe can see.
    static constexpr double uncertain_share = 0.2;

    /// The probes had so many events, and took so long.
    std::uint64_t events = 0;
    double probes_ns = 0;
    /// What the machine's interruptions add to that much of the threads' time.
    double interrupted_ns = 0;

    Calibration& operator+=(const Calibration& more) noexcept {
        events += more.events;
        probes_ns += more.probes_ns;
        interrupted_ns += more.interrupted_ns;
        return *this;
    }

    /// False of some that a damaged file may hold.
    [[nodiscard]] bool is_sound() const noexcept {
        return std::isfinite(probes_ns + interrupted_ns) && probes_ns >= 0 && interrupted_ns >= 0;
    }

    [[nodiscard]] double interrupted_share() const noexcept {
        return probes_ns > 0 ? interrupted_ns / probes_ns : 0;
    }
};

}  // namespace tare::detail
