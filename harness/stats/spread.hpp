#pragma once

#include <cstddef>
#include <span>

namespace tare::harness {

/// A quantile that the sample is too small for is NaN.
struct Spread {
    double p50 = 0;
    double p99 = 0;
    double p999 = 0;
    double max = 0;
    double stddev = 0;
};

/// The fewest samples whose largest is above the true quantile 95 times in 100.
std::size_t samples_needed(double probability);

/// Exact nearest-rank quantiles. Needs at least one sample.
Spread spread_of(std::span<const double> samples);

}  // namespace tare::harness
