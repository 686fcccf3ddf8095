#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/runs/run.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {

struct CompareOptions {
    double threshold = 0.01;
    double noise = 0.2;
    /// Empty for each row's default metrics.
    std::string metric;
    bool higher_is_better = false;
};

/// Each process of each side.
struct Sides {
    std::vector<Results> base;
    std::vector<Results> next;
    /// Each benchmark's processes took turns.
    bool paired = false;
    /// Processes that only counted instructions.
    std::vector<Results> base_counted{};
    std::vector<Results> next_counted{};
    /// Benchmarks that the time budget did not reach.
    std::vector<std::string> unreached{};
};

/// One benchmark by one metric.
struct ComparedRow {
    std::string name;
    std::string benchmark;
    std::string metric{};
    Verdict verdict = Verdict::inconclusive;
    double base = no_figure;
    double next = no_figure;
    /// From `base` to `next`. It is what is shown and judged.
    std::optional<Change> change{};
    /// For an overhead, the same change as a share of the whole profiled workload's time.
    std::optional<Change> workload_change{};
    std::size_t processes = 0;
    double base_instructions = no_figure;
    double next_instructions = no_figure;
    std::string note{};
};

struct Comparison {
    std::vector<ComparedRow> rows;
    std::vector<std::string> warnings;
    /// A self-check of one side failed, so only counts were judged.
    bool is_distrusted = false;
};

/// Throws std::runtime_error if no row has the metric that was asked for.
Comparison compare(const Sides& sides, const CompareOptions& options);

}  // namespace tare::harness
