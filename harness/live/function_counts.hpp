#pragma once

#include "harness/live/program.hpp"
#include "harness/system/callgrind_profile.hpp"

/// Counts one benchmark's instructions by function, in a process under Callgrind. `timed` is a
/// repetition of it from a plain run. Both throw std::runtime_error with the cause.
namespace tare::harness {

struct FunctionCounts {
    FunctionInstructions functions;
    /// What the row's time is made of. For our own rows, that leaves the baseline's out.
    double total = 0;
    bool is_per_range = false;
};

/// For any Google Benchmark program: only what runs while its timer does. It counts about as much
/// work as `timed` did, if Callgrind needs no more than `most_seconds` for that.
FunctionCounts count_per_iteration(Program& program, const Entry& timed, double most_seconds);

/// For bench_profiler or a tare::Bench.
FunctionCounts count_per_range(Program& program, const Entry& timed);

}  // namespace tare::harness
