#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/judge/metric.hpp"
#include "harness/runs/run.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {

inline constexpr double usual_noise = 0.2;

struct CompareOptions {
    double threshold = 0.01;
    /// How far processes may differ, where there are too few to measure that. If absent, it is
    /// usual_noise for saved runs, and nothing is assumed of processes that took turns.
    std::optional<double> noise{};
    /// Empty for each row's default metrics.
    std::string metric{};
    /// The direction of `metric`. If absent, the metric's name must show the direction.
    std::optional<bool> higher_is_better{};
};

/// Each process of each side.
struct Sides {
    std::vector<Results> base;
    std::vector<Results> next;
    /// Each benchmark's processes took turns.
    bool paired = false;
    /// Each process is one whole run of a command.
    bool are_commands = false;
    /// Benchmarks that the time budget did not reach.
    std::vector<std::string> unreached{};
    /// The few processes that ran a benchmark for long, to see the costs that come in bursts.
    std::vector<Results> sustained_base{};
    std::vector<Results> sustained_next{};
};

/// The instructions that one function ran itself, for an iteration or for a range.
struct FunctionChange {
    std::string name;
    double base_instructions = 0;
    double next_instructions = 0;

    [[nodiscard]] double added() const { return next_instructions - base_instructions; }
};

/// One of the things that a run of a command takes. It is shown, and gets no verdict.
struct ComparedUsage {
    std::string metric;
    double base;
    double next;
    std::optional<Change> change;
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
    /// Its figures are a profiler's overheads, in ns a range.
    bool is_overhead = false;
    std::size_t processes = 0;
    double base_instructions = no_figure;
    double next_instructions = no_figure;
    std::string note{};
    /// Set if the change was explained. The largest change comes first.
    std::optional<std::vector<FunctionChange>> functions{};
    /// What its instructions are counted for: an iteration, a range or a run.
    const char* counted_unit = "iteration";
    Metric::Kind kind = Metric::Kind::time;
    /// If its figures are the means of sustained runs, how many of those each side had.
    std::size_t sustained_runs = 0;
    /// A cost that comes less often than once in this time may be in neither figure.
    double longest_gap_ns = no_figure;
    /// If its change is from short pairs: the least cost in bursts that its sustained runs would
    /// have shown, as a share of `base`.
    double detectable_in_bursts = no_figure;
    /// For a command, by each of command_metrics.
    std::vector<ComparedUsage> usage{};

    [[nodiscard]] bool is_judged() const { return change && verdict != Verdict::not_comparable; }

    /// The base has this row, but it was removed, not run or not comparable.
    [[nodiscard]] bool is_unchecked() const {
        return verdict == Verdict::removed || verdict == Verdict::not_comparable ||
               (verdict == Verdict::inconclusive && !change);
    }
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
