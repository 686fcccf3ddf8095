#pragma once

#include <string>

#include "harness/live/command_pairs.hpp"
#include "harness/live/live_run.hpp"
#include "harness/live/program.hpp"
#include "harness/system/callgrind_profile.hpp"

namespace tare::harness {

// Counts one benchmark's instructions by function, in a process under Callgrind. `timed` is a
// repetition of it from a plain run. All throw std::runtime_error with the cause.

struct FunctionCounts {
    FunctionInstructions functions;
    /// What the row's time is made of. For our own rows, that leaves the baseline's out.
    double total = 0;
    const char* unit = "iteration";
};

/// For any Google Benchmark program: only what runs while its timer does. It counts about as much
/// work as `timed` did, if Callgrind needs no more than `most_seconds` for that.
FunctionCounts count_per_iteration(Program& program, const Entry& timed, double most_seconds);

/// For bench_profiler or a tare::Bench.
FunctionCounts count_per_range(Program& program, const Entry& timed);

/// For a command: one whole run, with all of its processes.
FunctionCounts count_per_run(const ShellLine& line);

/// The functions that changed by more than counts do from run to run, largest change first.
std::vector<FunctionChange> changed_functions(const FunctionCounts& base,
                                              const FunctionCounts& next);

/// Runs each benchmark of `comparison` that became slower or faster under Callgrind, in both
/// programs, and gives its first such row the functions whose instructions changed. Any failure
/// becomes a warning, and the verdicts stand.
void explain_changes(const std::string& base, const std::string& next, const LiveOptions& options,
                     const Sides& sides, const ShowProgress& show, Comparison& comparison);

/// The same for two commands.
void explain_change(const CommandPair& pair, const ShowProgress& show, Comparison& comparison);

}  // namespace tare::harness
