#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/runs/overhead.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

// The one rule by which repetitions and processes become a row.

/// Scales a row's overhead to another floor. A row that is timed whole is not scaled, because its
/// floor was read only between its passes. Nor are bursts, which may be waits.
Uncertain at_floor(const Uncertain& overhead_ns, const Counters& counters, double floor_ns);

struct Pooled {
    double real_time_ns;
    /// Each repetition's overhead is brought to the pooled floor before it is pooled.
    Counters counters;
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

// A run whose self-check failed has times that nothing may be concluded from. Its counts hold.

/// Empty if the processes can be trusted. `rows` are theirs, pooled: among many short processes,
/// one that was disturbed does not spoil the rest.
std::string why_distrusted(const std::vector<Results>& processes, const std::vector<Row>& rows);

/// Makes the context say so, or say nothing if `why` is empty.
void note_distrust(Context& context, const std::string& why);

/// pool_run(), for a run that is shown under one heading. Throws std::runtime_error unless the
/// processes are of one machine and one commit.
Run one_run_of(const std::vector<Results>& processes);

/// read_processes() and then one_run_of(). Errors begin with the path.
Run read_run(const std::filesystem::path& path);

}  // namespace tare::harness
