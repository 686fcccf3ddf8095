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
    std::size_t last;   ///< The first that has all of it: `first` for a step, later for drift.
    double before;
    double after;
    // The noise leaves `first` anywhere between these two.
    std::size_t earliest = first;
    std::size_t latest = first;

    [[nodiscard]] double rise() const { return after - before; }
};

struct Shifts {
    std::vector<Shift> shifts;
    double noise = 0;  ///< 0 if there are too few values to look at.
    /// The levels that the shifts lie between. Drift is a flight of them.
    std::vector<Segment> segments{};

    /// The level at each value, without the noise.
    [[nodiscard]] std::vector<double> levels() const;
};

/// The steps and drifts in one of `series` series of logarithms, in order. The more series there
/// are, the more evidence it asks for. The noise is taken to be at least `least_noise`.
Shifts find_shifts(std::span<const double> values, std::size_t series, double least_noise);

}  // namespace tare::harness
