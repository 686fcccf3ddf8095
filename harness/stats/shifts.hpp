#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/stats/segments.hpp"

namespace tare::harness {

/// A departure that comes back within this many values is a visit, and not two lasting changes.
inline constexpr std::size_t longest_visit = 30;

/// A lasting change of level.
struct Shift {
    std::size_t first;  ///< The first value that is affected. Never 0.
    std::size_t last;   ///< The first value with the full change: `first` for a step.
    double before;
    double after;
    // The noise leaves `first` anywhere between these two.
    std::size_t earliest = first;
    std::size_t latest = first;
    /// False for what is left of shifts that nearly cancel, if the noise could account for it. It
    /// moves the level, but is not reported.
    bool is_clear = true;

    [[nodiscard]] double rise() const { return after - before; }
};

struct Shifts {
    std::vector<Shift> shifts;
    double noise = 0;  ///< 0 if there are too few values to look at.
    /// The levels that the shifts lie between. Drift is a staircase of levels.
    std::vector<Segment> segments{};

    /// What a shift had to take off the sum of squared deviations.
    double penalty = 0;
    /// The night of each value.
    std::vector<double> nights{};

    /// The level at each value, without the noise.
    [[nodiscard]] std::vector<double> levels() const;
    /// Whether a step at a known place, between levels of so many values, stands out of the noise.
    [[nodiscard]] bool can_show(double rise, std::size_t before, std::size_t after) const;
};

/// The steps and drifts in one of `series` series of logarithms, in order. The more series there
/// are, the more evidence it asks for. The noise is taken to be at least `least_noise`. A drift is
/// straight over the `nights` of the values, which rise. Without them, every night has a value.
Shifts find_shifts(std::span<const double> values, std::size_t series, double least_noise,
                   std::vector<double> nights = {});

}  // namespace tare::harness
