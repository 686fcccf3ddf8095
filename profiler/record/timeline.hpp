#pragma once

#include <cstdint>

#include "profiler/record/setup.hpp"

namespace tare::detail {

/// One instant, on a recording's clock and in nanoseconds.
struct Anchor {
    Ticks ticks = 0;
    Ticks nanoseconds = 0;
};

/// Pairs `clock` with CLOCK_MONOTONIC, unless it counts nanoseconds itself. More `tries` pair
/// them more closely.
Anchor take_anchor(const ClockInfo& clock, int tries = 32) noexcept;

/// Turns ticks into nanoseconds since the start, along the line through the anchors at the start
/// and the stop. No instant is then further off than an anchor is, however short the recording.
class Timeline {
public:
    Timeline() = default;
    Timeline(Anchor start, Anchor stop) noexcept;

    /// Never negative, and never smaller for a later tick.
    [[nodiscard]] std::int64_t nanoseconds(Ticks ticks) const noexcept {
        const auto elapsed = static_cast<std::int64_t>(ticks - origin_);
        return elapsed > 0 ? static_cast<std::int64_t>(static_cast<double>(elapsed) * ns_per_tick_)
                           : 0;
    }

    [[nodiscard]] double ns_per_tick() const noexcept { return ns_per_tick_; }

    /// Whether `ticks` maps to a time under 70 years. A damaged file's ticks may not.
    [[nodiscard]] bool can_place(Ticks ticks) const noexcept {
        return ticks <= origin_ || static_cast<double>(ticks - origin_) * ns_per_tick_ < 0x1p61;
    }

    /// The start, on CLOCK_MONOTONIC.
    [[nodiscard]] std::int64_t origin_ns() const noexcept { return origin_ns_; }
    [[nodiscard]] std::int64_t duration_ns() const noexcept { return duration_ns_; }

private:
    Ticks origin_ = 0;
    std::int64_t origin_ns_ = 0;
    double ns_per_tick_ = 1;
    std::int64_t duration_ns_ = 0;
};

}  // namespace tare::detail
