#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profiler/cli/trace_commands.hpp"
#include "profiler/report/diff_report.hpp"

/// Finds and reads the runs before and after a change.
namespace tare::cli {

/// Before and after. Each operand is a trace, or a folder of them.
using Operands = std::array<std::vector<std::string>, 2>;

/// Absent unless the arguments name two sides.
std::optional<Operands> sides_of(const DiffArguments& arguments);

/// Throws std::runtime_error if a run comes twice, since it would pass for agreement.
std::vector<std::string> runs_among(const std::vector<std::string>& operands);

/// `summary_of` gets each run in turn, cut as the arguments say.
DiffSide read_side(const std::vector<std::string>& paths, const SummaryArguments& arguments,
                   const std::function<Summary(const Trace&)>& summary_of);

}  // namespace tare::cli
