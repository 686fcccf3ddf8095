#pragma once

#include <string>
#include <vector>

#include "harness/runs/overhead.hpp"

/// The one rule by which rows are told apart. It needs nothing but the figures that a table shows.
namespace tare::harness {

/// The 95% interval of an overhead as a multiple of the floor, for a reader who sets it beside that
/// of another run. A neighbour on the core slows plain instructions by up to half, and hardly slows
/// the floor. Rows of one table meet the same neighbour, so their ties need not allow for this.
Estimate floor_ratio_interval(const Estimate& overhead_ns, const Counters& counters,
                              double floor_ns);

inline constexpr const char* ties_legend =
    "Two variants tie on a scenario if their intervals overlap, and then share a mark. ~ also ties "
    "with the baseline.";

/// Two rows tie if their intervals overlap. The baseline's interval is exactly zero.
inline bool are_tied(const Estimate& a, const Estimate& b) {
    return a.low <= b.high && b.low <= a.high;
}

/// For each interval, "~" if it ties with the baseline, and then letters. Two intervals tie exactly
/// if they share a mark. "a-e" stands for those five letters. A non-finite value gets no mark.
std::vector<std::string> tie_marks(const std::vector<Estimate>& intervals);

}  // namespace tare::harness
