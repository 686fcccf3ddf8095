#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "harness/peers/contestant.hpp"
#include "harness/runs/run.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {

// The leaderboard's arithmetic: from each contestant's passes to its row.

/// A sampler's passes on long ranges, where its cost goes by the second.
struct SharePasses {
    Counters idle;
    Counters spare_core;
    Counters one_core;
};

/// One turn of a contestant. Each member is the figures of one process.
struct Round {
    /// Next to no ranges: what starting and ending cost.
    Counters idle;
    Counters empty;
    Counters deep_wide;
    Counters tails;
    PassResult accuracy;  ///< On short ranges.
    PassResult memory{};
    /// By name, the passes that only some profilers have.
    std::map<std::string, Counters> more{};
    SharePasses share{};
};

struct Entrant {
    std::string name;
    std::string description{};
    /// Why it is missing, or how it failed.
    std::string problem{};
    std::vector<Round> rounds{};
};

/// The share of self time that is in the wrong rows, and the uncertainty of the truth.
struct Misattribution {
    double percent = no_figure;
    double truth_error_pct = no_figure;
};

/// Costs are in nanoseconds a range. A figure that cannot be had is NaN.
struct LeaderboardRow {
    std::string name;
    std::string description{};
    /// If there is one, the figures below mean nothing.
    std::string problem{};
    /// On `empty`: what it adds to the thread, and the CPU time that it takes besides.
    Estimate all{};
    double thread_ns = no_figure;
    double elsewhere_ns = no_figure;
    /// What it adds to the thread.
    Estimate deep_wide{};
    Estimate p99999_ns{};
    double p999_ns = no_figure;
    /// Of one pass on `empty`.
    double ranges = no_figure;
    double peak_bytes = no_figure;
    double bytes_per_range = no_figure;
    /// Whether its ranges could be counted. If any were lost, that is its `problem`.
    bool is_counted = false;
    Misattribution on_short{};
    Misattribution on_memory{};
    double first_range_ns = no_figure;
    /// What it adds to the thread while it is switched off, and with two tensors' shapes.
    double off_ns = no_figure;
    double shapes_ns = no_figure;
    /// To stop and save a Chrome trace: for each range, and the most memory that is added.
    double save_ns = no_figure;
    double save_bytes = no_figure;
    /// For a sampler, as percentages of the run: all the CPU time that it takes, the part of that
    /// which delays the thread, and the delay where it has no other core.
    Estimate share_pct{no_figure, no_figure, no_figure};
    double thread_share_pct = no_figure;
    Estimate one_core_share_pct{no_figure, no_figure, no_figure};
    /// In the time that the run takes with no profiler.
    double samples_per_second = no_figure;

    [[nodiscard]] bool is_sampler() const { return !std::isnan(share_pct.value); }
    [[nodiscard]] const Misattribution& worst() const {
        return on_memory.percent > on_short.percent ? on_memory : on_short;
    }
};

struct Standings {
    /// Cheapest first, and then those with a problem.
    std::vector<LeaderboardRow> rows;
    /// The median of every pass's floor. Each cost to a thread is scaled from its own floor to
    /// this.
    double floor_ns = no_figure;
};

/// An entrant with no problem needs at least two rounds.
Standings rank_entrants(const std::vector<Entrant>& entrants);

/// The table, how each of tare's rows stands to the cheapest rival, and every row's settings.
Report standings_report(const Standings& standings, const Context& machine);

/// An SVG file of cost against error. Empty if no row's accuracy is known.
std::string standings_chart(const Standings& standings);

// A leaderboard is saved as a run in Google Benchmark's JSON, with a benchmark for each profiler.

std::string format_standings(const Standings& standings, const Context& machine);
Standings standings_in(const Results& saved);

}  // namespace tare::harness
