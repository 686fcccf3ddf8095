#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/live/cost/variant_runner.hpp"
#include "harness/live/time_limits.hpp"

namespace tare::harness {

struct CostOptions {
    /// The program and its arguments.
    std::vector<std::string> command;
    /// A line for the shell, which runs untimed before each run.
    std::string preparation;
    TimeLimits limits;
};

struct CostRuns {
    /// The first is `off`. A program with no ranges has none of tare's modes.
    std::vector<VariantRuns> variants;
    std::set<std::string> warnings;
};

/// Runs the program whole in each variant, by turns. `variants` are as cost_variants() gives them.
/// Throws std::runtime_error if it fails with no profiler.
CostRuns measure_cost(const CostOptions& options, const std::vector<CostVariant>& variants,
                      const ShowProgress& show);

}  // namespace tare::harness
