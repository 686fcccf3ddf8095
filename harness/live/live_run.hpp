#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/judge/comparison.hpp"

namespace tare::harness {

struct LiveOptions {
    std::string filter = ".";
    /// For the short pairs; the sustained runs get up to as much again. If absent: 2 s a benchmark
    /// and at least 10 s, and as long as eight pairs of each take.
    std::optional<double> budget_seconds{};
    bool skips_instructions = false;
    std::vector<std::string> arguments{};
    /// Whether a figure beyond p99 may be asked of our own rows, which takes much longer.
    bool wants_whole_tail = false;
    /// No process is taken to hang before this.
    double least_patience_seconds = 30;

    /// No process may take longer.
    [[nodiscard]] double most_seconds() const {
        return budget_seconds ? std::max(least_patience_seconds, *budget_seconds) : 600;
    }
};

using ShowProgress = std::function<void(const std::string&)>;

/// Runs two Google Benchmark programs by turns, in many short processes and a few sustained ones.
/// Throws std::runtime_error if either is no such program, or the filter selects nothing.
Sides run_live(const std::string& base, const std::string& next, const LiveOptions& options,
               const ShowProgress& show);

}  // namespace tare::harness
