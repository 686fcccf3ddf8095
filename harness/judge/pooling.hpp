#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/runs/run.hpp"

/// The one rule by which repetitions and processes become a row.
namespace tare::harness {

/// Whether it has the counters of a row of bench_profiler.
bool has_overhead(const Counters& counters);

/// An entry's overhead with its sampling error alone, which is its interval less its allowance.
Uncertain sampled_overhead(const Entry& entry);

/// What the overhead of a row with these counters would be beside another floor. That of a row
/// which is timed whole stays as it is, because its floor was read only between its passes. So
/// does a cost that came in bursts, which may be waits.
Uncertain at_floor(const Uncertain& overhead_ns, const Counters& counters, double floor_ns);

/// The allowance that a row states in `layout_ns`, or the usual one if it states none.
double layout_in(const Counters& counters);

/// Sets the overhead, its interval, and the counters that follow from them. Returns the time of an
/// instrumented iteration.
double set_overhead(Counters& counters, const Uncertain& sampled_ns, double layout_ns);

struct Pooled {
    double real_time_ns;
    Counters counters;
    /// Each repetition's is first brought to the pooled floor. NaN for another program's row.
    Uncertain overhead_ns;
};

/// From each process's repetitions, or from its mean if only aggregates were kept. Absent if there
/// is neither.
std::optional<Pooled> pool_entries(std::span<const Repetitions> processes);

/// A row for each benchmark of any Google Benchmark program, in order of first appearance.
std::vector<Row> pool_rows(const std::vector<Results>& processes);

/// The pooled `rows` of bench_profiler's processes in their tables' order, and those that the
/// context lists as unavailable. Throws std::runtime_error for another program's.
Run run_of(const std::vector<Results>& processes, std::vector<Row> rows);

inline Run pool_run(const std::vector<Results>& processes) {
    return run_of(processes, pool_rows(processes));
}

}  // namespace tare::harness
