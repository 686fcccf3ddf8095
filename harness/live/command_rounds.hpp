#pragma once

#include <string>
#include <vector>

#include "harness/live/command.hpp"
#include "harness/live/time_limits.hpp"

namespace tare::harness {

/// Runs the commands by turns, after one round that warms up, and returns each run as a process of
/// a benchmark. `names` has one name for each line. A command that fails is run no more.
std::vector<Results> run_in_rounds(const std::vector<ShellLine>& lines,
                                   const std::vector<std::string>& names, const TimeLimits& limits,
                                   const ShowProgress& show);

}  // namespace tare::harness
