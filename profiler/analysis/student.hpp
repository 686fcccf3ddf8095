#pragma once

#include <cmath>
#include <numbers>

/// Student's t distribution, for whole degrees of freedom. The trace commands build without Boost.
namespace tare::detail {

/// The probability that t lies within `bound` of zero. Abramowitz and Stegun, 26.7.3 and 26.7.4.
inline double student_within(double bound, int freedom) {
    const double angle = std::atan(bound / std::sqrt(freedom));
    const double cosine = std::cos(angle);
    const bool is_odd = freedom % 2 == 1;
    double sum = 0;
    double term = is_odd ? cosine : 1;
    for (int power = is_odd ? 1 : 0; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

/// The bound that t lies beyond, on either side, with probability `chance`.
inline double student_bound(double chance, int freedom) {
    // By bisection of the bound's arctangent, which has a finite range.
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < 40; ++step) {
        const double middle = (low + high) / 2;
        (1 - student_within(std::tan(middle), freedom) > chance ? low : high) = middle;
    }
    return std::tan(high);
}

}  // namespace tare::detail
