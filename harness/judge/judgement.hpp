#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/runs/run.hpp"

/// A run as its tables. Everything here points into the run.
namespace tare::harness {

struct MarkedRow {
    const Row* row;
    /// See tie_marks().
    std::string ties{};

    [[nodiscard]] bool ties_with_baseline() const { return ties.starts_with('~'); }
};

/// The rows of one family on one scenario, which are judged against each other.
struct Group {
    std::string family;
    std::string scenario;
    std::vector<MarkedRow> rows{};
    // The one baseline, for an iteration, and the one floor. NaN if no row was measured.
    double baseline_ns = no_figure;
    double floor_ns = no_figure;

    /// Null if the variant was not selected on this scenario.
    [[nodiscard]] const MarkedRow* find(const std::string& variant) const;
};

/// One clock's own properties, pooled over the scenarios that it ran on.
struct ClockFacts {
    double read_ns;
    double step_ns;
    double true_ns;
    double recorded_ns;
    /// On its worst workload, with the uncertainty of the truth. 0 or NaN if it was not measured.
    double misattributed_pct = 0;
    double truth_error_pct = 0;
    /// The same by workload, the worst first. A run that scored only short ranges has none.
    std::vector<std::pair<std::string, double>> workloads{};

    /// A profile is right if no more than this is surely in the wrong rows.
    static constexpr double most_right_pct = 5;
    [[nodiscard]] bool is_right() const {
        return !workloads.empty() && misattributed_pct - truth_error_pct <= most_right_pct;
    }

    /// A clock that ticks more slowly than short work runs gives most such ranges no length at all.
    [[nodiscard]] bool times_short_ranges() const { return recorded_ns > 0 && step_ns <= true_ns; }
    /// How far off the recorded length is: -0.5 is half as long.
    [[nodiscard]] double error() const { return recorded_ns / true_ns - 1; }
};

/// Whether its clock is known to tick far more seldom than ranges begin.
bool has_coarse_clock(const Row& row);

struct FamilyTables {
    std::string name;
    std::string unit;
    std::string baseline;
    /// The filter named another family, and happened to match these rows too.
    bool is_incidental = false;
    std::vector<std::string> variants{};
    std::vector<Group> groups{};
    /// By variant.
    std::map<std::string, ClockFacts> clocks{};

    /// False if the clock is too coarse for short ranges.
    [[nodiscard]] bool times_short_ranges(const std::string& variant) const;

    /// The rows that a user might choose between, cheapest first: those that record and time their
    /// ranges, or all but the baselines in a family that has no profiler.
    [[nodiscard]] std::vector<const Row*> contenders(const Group& group) const;
};

/// What a run shows, and how far it can be trusted.
struct Judgement {
    std::vector<FamilyTables> families;
    /// No conclusion may be drawn from its times. A warning says why.
    bool is_distrusted = false;
    std::vector<std::string> warnings;
};

Judgement judge(const Run& run);
Judgement judge(const Run&& run) = delete;

/// How long the work took that is the same in every row of a table: the baseline, for a unit of
/// work, and the floor.
double pace_ns(const Row& row);

}  // namespace tare::harness
