#pragma once

#include <array>

#include "harness/runs/counters.hpp"
#include "harness/stats/estimate.hpp"

/// How a row's counters hold its overhead, and the interval that follows from them.
namespace tare::harness {

inline constexpr std::array overhead_counters{counter::overhead_ns, counter::overhead_lo_ns,
                                              counter::overhead_hi_ns, counter::baseline_ns,
                                              counter::ranges};

/// Whether these are the counters of a row of bench_profiler.
bool has_overhead(const Counters& counters);

/// The overhead with its sampling error.
Uncertain sampled_overhead(const Counters& counters);

/// Sets the overhead, its error, and the counters that follow from them. Returns the time of an
/// instrumented iteration.
double set_overhead(Counters& counters, const Uncertain& sampled_ns, double layout_ns);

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

}  // namespace tare::harness
