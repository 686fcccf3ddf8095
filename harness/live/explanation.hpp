#pragma once

#include <string>

#include "harness/live/function_counts.hpp"
#include "harness/live/live_run.hpp"

namespace tare::harness {

/// The functions that changed by more than counts do from run to run, largest change first.
std::vector<FunctionChange> changed_functions(const FunctionCounts& base,
                                              const FunctionCounts& next);

/// Runs each benchmark of `comparison` that became slower or faster under Callgrind, in both
/// programs, and gives its first such row the functions whose instructions changed. What keeps it
/// from that becomes a warning, and the verdicts stand.
void explain_changes(const std::string& base, const std::string& next, const LiveOptions& options,
                     const Sides& sides, const ShowProgress& show, Comparison& comparison);

}  // namespace tare::harness
