#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "profiler/model/calibration.hpp"
#include "profiler/record/events.hpp"

namespace tare::detail {

/// Carries the fractions of a nanosecond over, so that sums lose nothing to rounding.
inline std::uint32_t whole_ns(double time_ns, double& remainder) noexcept {
    constexpr double most_ns = 1e6;  // Whatever a damaged file says.
    const double owed = std::fmin(time_ns, most_ns) + remainder;
    const auto whole = static_cast<std::uint32_t>(owed);
    remainder = owed - whole;
    return whole;
}

/// What one thread's events cost, as of its latest calibration. Before the first, they are free.
class EventPrices {
public:
    /// Returns its part of the trace's Calibration.
    Calibration follow(const EventCosts& costs, double ns_per_tick) noexcept {
        if (costs.events == 0) {
            return {};
        }
        const double probes_ns = costs.ticks * ns_per_tick;
        event_ns_ = whole_ns(probes_ns / costs.events, event_remainder_);
        return {costs.events, probes_ns};
    }

    void follow(const PayloadCosts& costs, double ns_per_tick) noexcept {
        // Each is the small difference of two short timings, so they are smoothed.
        const double weight = std::max(1.0 / 8, 1.0 / static_cast<double>(++calibrations_));
        const double ns_per_unit = ns_per_tick / PayloadCosts::priced_words;
        text_word_ns_ += weight * (costs.text_ticks * ns_per_unit - text_word_ns_);
        other_word_ns_ += weight * (costs.inputs_ticks * ns_per_unit - other_word_ns_);
    }

    /// The overhead between two adjacent timed events.
    [[nodiscard]] std::uint32_t event_ns() const noexcept { return event_ns_; }

    /// The extra overhead of an event's payload, beyond the one word of a plain beginning.
    std::uint32_t payload_ns(bool is_timed, std::size_t words) noexcept {
        if (is_timed && words <= 1) {
            return 0;
        }
        return whole_ns(is_timed ? text_word_ns_ * static_cast<double>(words - 1)
                                 : other_word_ns_ * static_cast<double>(words + 1),
                        payload_remainder_);
    }

private:
    std::uint32_t event_ns_ = 0;
    double text_word_ns_ = 0;
    double other_word_ns_ = 0;
    double event_remainder_ = 0.5;
    double payload_remainder_ = 0.5;
    std::uint64_t calibrations_ = 0;
};

}  // namespace tare::detail
