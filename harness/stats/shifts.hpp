#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tare::harness {

/// A lasting change of level.
struct Shift {
    std::size_t first;  ///< The first value that is affected. Never 0.
    std::size_t last;   ///< The first that has all of it: `first` for a step, later for drift.
    double before;
    double after;
};

struct Shifts {
    std::vector<Shift> shifts;
    double noise = 0;  ///< 0 if there are too few values to look at.
    double last_level = 0;
};

/// The steps and drifts in one of `series` series of logarithms, in order. The more series there
/// are, the more evidence it asks for. The noise is taken to be at least `least_noise`.
Shifts find_shifts(std::span<const double> values, std::size_t series, double least_noise);

}  // namespace tare::harness
