#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace tare::harness {

inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

/// A value and the ends of its interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;

    /// The longer of the interval's two sides.
    [[nodiscard]] double half_width() const { return std::max(high - value, value - low); }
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
/// The same, with `cut` samples left out at each end.
Uncertain uncertain_trimmed_mean(std::vector<double> samples, std::size_t cut);

/// The degrees of freedom that uncertain_trimmed_mean() gives that many samples; at least 1.
double freedom_of(std::size_t samples);

/// Of independent values, with Welch's degrees of freedom.
Uncertain operator-(const Uncertain& a, const Uncertain& b);
inline Uncertain operator-(const Uncertain& a) { return {-a.value, a.error, a.freedom}; }
inline Uncertain operator+(const Uncertain& a, const Uncertain& b) { return a - -b; }

/// How far above the value the truth lies with probability `tail`, by Student's distribution.
double half_width(const Uncertain& uncertain, double tail);

/// The tail on each side of a 95% interval.
inline constexpr double tail_of_95 = 0.025;

/// One value from repeated measurements of it: their uncertain_trimmed_mean(), with the error that
/// their own errors imply, or with the error that their spread shows if that is more.
Uncertain pool(const std::vector<Uncertain>& parts);

/// The same, where only the summary of the parts is left: their mean with the error that their
/// spread shows, and a typical part.
Uncertain pool(const Uncertain& mean, const Uncertain& typical, double parts);

}  // namespace tare::harness
