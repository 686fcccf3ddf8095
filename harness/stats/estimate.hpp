#pragma once

#include <cstddef>
#include <vector>

namespace tare::harness {

struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// Both need at least one sample.
double median(std::vector<double> samples);
/// The mean of the middle three fifths.
double trimmed_mean(std::vector<double> samples);

/// trimmed_mean() with its 95% interval (Tukey and McLaughlin). Needs at least two samples.
Estimate estimate_trimmed_mean(std::vector<double> samples);

}  // namespace tare::harness
