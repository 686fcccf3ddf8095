#pragma once

#include <cstddef>
#include <vector>

#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// One row's value in one round.
struct Observation {
    std::size_t round;
    double value;
};

/// The trimmed mean of each of some rows that were measured in the same rounds. Each value is
/// paired with the other rows' in its round: if those were all a tenth above their means, it is
/// lowered by as much. So the errors are those of the differences between rows, and leave out what
/// they share.
std::vector<Uncertain> estimate_paired(const std::vector<std::vector<Observation>>& rows);

}  // namespace tare::harness
