#pragma once

#include <string>
#include <vector>

#include "harness/runs/counters.hpp"
#include "harness/stats/estimate.hpp"

/// The one rule by which rows are told apart. It needs nothing but the figures that a table shows.
namespace tare::harness {

/// How far the layout of code and data alone can move an overhead, even with functions and loops
/// aligned: 1% of the baseline's time for a unit of work and 2% of the overhead, or 1% of the floor
/// if that is more. ci/calibrate.sh measures how often the intervals hold with it.
double layout_allowance_ns(const Counters& counters);

/// What an interval in a table allows for: layout, and 3% of the overhead for a neighbour on the
/// core. That slows different code unequally, and may stay or stay away for a whole run.
double table_allowance_ns(const Counters& counters);

/// The 95% interval of an overhead. More samples narrow its sampling error, but not its allowance,
/// which is the same in all of them.
Estimate stated_interval(const Uncertain& sampled_ns, double layout_ns);

/// The 95% interval of an overhead as a multiple of the floor, for a reader who sets it beside that
/// of another run. A neighbour on the core slows plain instructions by up to half, and hardly slows
/// the floor. Rows of one table meet the same neighbour, so their ties need not allow for this.
Estimate floor_ratio_interval(const Estimate& overhead_ns, const Counters& counters,
                              double floor_ns);

/// Two rows tie if their intervals overlap. The baseline's interval is exactly zero.
inline bool are_tied(const Estimate& a, const Estimate& b) {
    return a.low <= b.high && b.low <= a.high;
}

/// For each interval, "~" if it ties with the baseline, and then letters. Two intervals tie exactly
/// if they share a mark. "a-e" stands for those five letters. One that is not finite gets none.
std::vector<std::string> tie_marks(const std::vector<Estimate>& intervals);

}  // namespace tare::harness
