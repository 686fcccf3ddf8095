#pragma once

#include "profiler/record/setup.hpp"

namespace tare::detail {

/// What an empty range costs with the shipped recorder and `setup`'s clock, refills aside. It takes
/// about 30 µs with the default clock.
double measure_range_cost(const Setup& setup);

}  // namespace tare::detail
