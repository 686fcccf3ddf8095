#pragma once

#include <string>
#include <vector>

#include "harness/measure/trial.hpp"

/// Instruction counts come from a second process, of this same program, that runs under Callgrind.
namespace tare::harness {

/// For that second process: runs the baseline and the subject where Callgrind counts them. The
/// first event and refills are left out.
void run_counted(const Trial& trial);

/// Runs this program under Callgrind with `arguments`, which must make it call run_counted() once
/// for each of `units`, the trials' units of work. Returns each trial's added instructions per
/// unit. Throws std::runtime_error if Valgrind is missing or fails.
std::vector<double> count_instructions(const std::vector<std::string>& arguments,
                                       const std::vector<double>& units);

}  // namespace tare::harness
