#pragma once

#include <optional>
#include <vector>

#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// The centre of samples of which a large minority may lie far off, with its standard error:
/// Tukey's biweight. A trimmed mean must cut as much from the good samples as from those. Absent if
/// the samples have no one centre, or half of them are equal and so give no scale.
std::optional<Uncertain> biweight_centre(const std::vector<double>& samples);

}  // namespace tare::harness
