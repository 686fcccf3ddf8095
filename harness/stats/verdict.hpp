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

/// pool(), but several processes count by their spread alone. A process's own error says nothing of
/// how far processes differ, and a few that agree by chance must not pass for precise.
Uncertain pool_processes(std::vector<Uncertain> processes);

/// What is known of the difference between two sides, in logarithms.
struct Evidence {
    Uncertain difference;
    /// The smaller of the two sides' process counts.
    std::size_t processes = 1;
    /// How much slower the machine itself ran for the new side. Any part of that may be in the
    /// difference, so the interval is extended by it on that side.
    double drift = 0;
};

/// Takes a value per process and side. If `paired`, processes with the same index took turns.
Evidence weigh(const std::vector<Uncertain>& base, const std::vector<Uncertain>& next, bool paired);

struct Change {
    Estimate share;  ///< 0.5 is 50% more.
    Verdict verdict = Verdict::inconclusive;
    /// The smallest detectable change.
    double detectable = 0;
    bool has_margin = false;
};

/// Slower or faster if the interval excludes zero and the change is beyond `threshold`, the same if
/// all of the interval is within it, and otherwise inconclusive.
Verdict verdict_of(const Estimate& share, double threshold);

/// The intervals of all `rows` are simultaneous (Bonferroni). `margin` is the share by which a
/// process may drift, where there are too few to measure that; infinite if there is no such bound.
Change judge_change(const Evidence& evidence, std::size_t rows, double threshold, double margin);

}  // namespace tare::harness
