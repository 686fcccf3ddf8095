#pragma once

#include <string>
#include <vector>

#include "harness/judge/comparison.hpp"
#include "harness/live/time_limits.hpp"

namespace tare::harness {

struct LiveOptions {
    std::string filter = ".";
    /// The budget is for the short pairs; the sustained runs get up to as much again. If absent: 2
    /// s a benchmark and at least 10 s, and as long as eight pairs of each take.
    TimeLimits limits{};
    bool skips_instructions = false;
    std::vector<std::string> arguments{};
    /// Whether a figure beyond p99 may be asked of our own rows, which takes much longer.
    bool wants_whole_tail = false;
};

/// Runs two Google Benchmark programs by turns, in many short processes and a few sustained ones.
/// Throws std::runtime_error if either is no such program, or the filter selects nothing.
Sides run_live(const std::string& base, const std::string& next, const LiveOptions& options,
               const ShowProgress& show);

}  // namespace tare::harness
