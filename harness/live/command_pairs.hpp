#pragma once

#include <array>
#include <string>

#include "harness/judge/comparison.hpp"
#include "harness/live/command.hpp"
#include "harness/live/time_limits.hpp"

namespace tare::harness {

/// The base and the new command, and what their row is called.
struct CommandPair {
    std::array<ShellLine, 2> lines;
    std::string name;
};

/// Runs two commands by turns, in pairs of whole runs, for `metric` to be judged. It stops at the
/// first failure, which becomes an error of that side's row. Throws std::runtime_error if a
/// preparation fails, or commands have no such metric.
Sides run_commands(const CommandPair& pair, const std::string& metric, const TimeLimits& limits,
                   const ShowProgress& show);

}  // namespace tare::harness
