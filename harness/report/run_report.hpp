#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {

enum class Detail : std::uint8_t {
    /// For each family: its overheads, its jitter on a real model, its own facts, and what they
    /// come to. Families that the filter caught by chance share one line.
    answer,
    /// For every family, also each scenario's table with every column.
    everything,
};

Report make_report(const Run& run, const Judgement& judgement, Detail detail);

/// What a read of each of the family's clocks costs, and how right the clock is.
Table clock_table(const FamilyTables& family);

/// The build and the machine.
std::vector<std::string> describe_platform(const Run& run);

/// What the marks and the less obvious columns mean.
std::vector<std::string> table_legend(bool with_counts);

// SVG files of one family on one scenario. Each is empty if no row has its figures.

/// A bar for each variant's overhead, with its interval.
std::string overhead_chart(const Run& run, const Group& group);

/// A line for each variant through the percentiles of its iterations.
std::string latency_chart(const Group& group);

/// A point for each variant, by its overhead and by how much of the profile it misattributes.
std::string accuracy_chart(const Group& group);

}  // namespace tare::harness
