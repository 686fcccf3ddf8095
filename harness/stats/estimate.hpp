#pragma once

#include <cstddef>
#include <vector>

namespace tare::harness {

struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// A value with its standard error, which has `freedom` degrees of freedom.
struct Uncertain {
    double value = 0;
    double error = 0;
    double freedom = 1;
};

/// Both need at least one sample.
double median(std::vector<double> samples);
/// The mean of the middle three fifths.
double trimmed_mean(std::vector<double> samples);

/// trimmed_mean() with its standard error (Tukey and McLaughlin), which is 0 for one sample. Fewer
/// than eight are not trimmed.
Uncertain uncertain_trimmed_mean(std::vector<double> samples);

/// Of independent values, with Welch's degrees of freedom.
Uncertain operator-(const Uncertain& a, const Uncertain& b);

/// How far above the value the truth lies with probability `tail`, by Student's distribution.
double reach(const Uncertain& uncertain, double tail);

/// uncertain_trimmed_mean() with its 95% interval. Needs at least two samples.
Estimate estimate_trimmed_mean(std::vector<double> samples);

}  // namespace tare::harness
