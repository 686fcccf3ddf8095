#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tare/trace.hpp>

namespace tare {

enum class GroupBy : std::uint8_t {
    name,
    shape,   ///< Name and input shapes.
    thread,  ///< Name and thread.
    tree,    ///< Name and the names of all enclosing ranges. A row's children follow it.
};

/// Names ascend, and all else descends.
enum class SortBy : std::uint8_t { name, calls, total, self, mean, p50, p99, max };

struct SummaryOptions {
    GroupBy group_by = GroupBy::name;
    SortBy sort_by = SortBy::self;
    bool intervals = false;
};

struct Times {
    std::int64_t total_ns = 0;
    std::int64_t self_ns = 0;  ///< Outside the ranges directly inside.
    std::int64_t mean_ns = 0;
    std::int64_t p50_ns = 0;
    std::int64_t p99_ns = 0;
    std::int64_t max_ns = 0;
};

struct SummaryRow {
    std::string name;
    std::string shape;      ///< With GroupBy::shape.
    std::string thread;     ///< With GroupBy::thread.
    std::size_t depth = 0;  ///< With GroupBy::tree.
    std::uint64_t calls = 0;
    Times measured;
    /// With `intervals`, if the trace knows its cost: less all that the profiler may have added.
    /// The time without the profiler lies between this and `measured`.
    std::optional<Times> corrected;
};

struct Summary {
    std::vector<SummaryRow> rows;
    /// Every call, and the time in any range. It has no mean or quantiles.
    SummaryRow total;
    /// The trace's own calibration. Other tools' traces have none.
    std::optional<double> range_cost_ns;
    std::uint64_t dropped_ranges = 0;
    std::uint64_t dropped_inputs = 0;  ///< Ranges that are here without theirs.
    std::uint64_t unfinished_ranges = 0;
    std::uint64_t unmatched_ends = 0;
    /// Events of a loaded file that are malformed, or of a kind that tare does not read.
    std::uint64_t skipped_events = 0;
    /// Ranges of a loaded file that overlap another in part, and so count as asynchronous.
    std::uint64_t overlapping_ranges = 0;
};

Summary summarize(const Trace& trace, const SummaryOptions& options = {});

}  // namespace tare
