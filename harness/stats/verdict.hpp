#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// The share of comparisons of unchanged code that may call some row slower.
inline constexpr double false_alarm_rate = 0.01;

/// From the most pressing to the least.
enum class Verdict : std::uint8_t {
    failed,
    slower,
    faster,
    added,
    removed,
    not_comparable,
    inconclusive,
    same
};

inline const char* name_of(Verdict verdict) {
    return std::array{"failed",  "slower",         "faster",       "added",
                      "removed", "not_comparable", "inconclusive", "same"}
        .at(static_cast<std::size_t>(verdict));
}

/// The logarithm, continued as a straight line below `knee`: a share of next to nothing means
/// nothing, and an overhead may be zero or less.
double log_with_knee(double value, double knee);
double exp_with_knee(double logarithm, double knee);

/// One process knows only its repetitions' spread. Among several, that is part of their own.
Uncertain pool(const std::vector<Uncertain>& processes);

/// What is known of the difference between two sides, in logarithms.
struct Evidence {
    Uncertain difference;
    /// Of the side that has fewer.
    std::size_t processes = 1;
};

/// From each process of each side. If `paired`, those of one index ran one after the other.
Evidence weigh(const std::vector<Uncertain>& base, const std::vector<Uncertain>& next, bool paired);

struct Change {
    Estimate share;  ///< 0.5 is 50% more.
    Verdict verdict = Verdict::inconclusive;
    /// The least change that would have been called one.
    double detectable = 0;
    bool has_margin = false;
};

/// The intervals of all `rows` hold together (Bonferroni). `margin` is the share by which a process
/// may drift, where there are too few to measure that; infinite if there is no such bound.
Change judge_change(const Evidence& evidence, std::size_t rows, double threshold, double margin);

}  // namespace tare::harness
