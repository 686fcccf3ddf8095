#include "harness/runs/judgement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

bool is_measured(const Row& row) { return row.status == Status::measured; }

double half_width(const Row& row) { return (row["overhead_hi_ns"] - row["overhead_lo_ns"]) / 2; }

/// On `empty` the baseline is next to nothing, so the floor sets the scale there.
double layout_allowance(const Row& row) {
    return layout_share * std::fmax(row.real_time_ns / row["ranges"], row["floor_ns"]);
}

/// A difference is claimed only if its whole interval lies beyond what layout alone can do.
bool is_within_noise(const Row& row, double control_ns) {
    const double margin = std::max(control_ns, layout_allowance(row));
    return row["overhead_lo_ns"] <= margin && row["overhead_hi_ns"] >= -margin;
}

/// How fast the machine was while the row ran, by work that is the same in every row of a table.
double pace(const Row& row) { return row["baseline_ns"] / row["ranges"] + row["floor_ns"]; }

bool are_tied(const Row& a, const Row& b, double control_ns) {
    return std::abs(a["overhead_ns"] - b["overhead_ns"]) <=
           std::hypot(half_width(a), half_width(b)) + std::max(control_ns, layout_allowance(a)) +
               drift_ns(a, b);
}

void mark_noise(Group& group) {
    double control_ns = 0;
    for (const JudgedRow& judged : group.rows) {
        if (judged.row.variant == "control" && is_measured(judged.row)) {
            control_ns = std::abs(judged.row["overhead_ns"]);
        }
    }
    std::vector<JudgedRow*> distinct;
    for (JudgedRow& judged : group.rows) {
        if (is_measured(judged.row)) {
            // The control is no excuse for itself, or it could never fail.
            judged.within_noise =
                is_within_noise(judged.row, judged.row.variant == "control" ? 0 : control_ns);
            if (!judged.within_noise) {
                distinct.push_back(&judged);
            }
        }
    }
    std::ranges::stable_sort(distinct, {},
                             [](const JudgedRow* j) { return j->row["overhead_ns"]; });
    int ties = 0;
    for (std::size_t first = 0, next = 1; next < distinct.size(); ++next) {
        if (are_tied(distinct[first]->row, distinct[next]->row, control_ns)) {
            distinct[next]->tie = distinct[first]->tie = next == first + 1 ? ++ties : ties;
        } else {
            first = next;
        }
    }
}

std::vector<double> finite_values(const std::vector<const Row*>& rows, const std::string& counter) {
    std::vector<double> values;
    for (const Row* row : rows) {
        if (std::isfinite((*row)[counter])) {
            values.push_back((*row)[counter]);
        }
    }
    return values;
}

double median_of(const std::vector<const Row*>& rows, const std::string& counter) {
    const std::vector<double> values = finite_values(rows, counter);
    return values.empty() ? std::numeric_limits<double>::quiet_NaN() : median(values);
}

std::vector<Group> group_rows(const Run& run) {
    std::vector<Group> groups;
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (const Row& row : run.rows) {
        const auto [place, is_new] = places.try_emplace({row.family, row.scenario}, groups.size());
        if (is_new) {
            groups.push_back({row.family, row.scenario, {}});
        }
        groups[place->second].rows.push_back({.row = row});
    }
    for (Group& group : groups) {
        mark_noise(group);
        std::vector<const Row*> rows(group.rows.size());
        std::ranges::transform(group.rows, rows.begin(), [](const JudgedRow& j) { return &j.row; });
        group.baseline_ns = median_of(rows, "baseline_ns");
    }
    return groups;
}

std::vector<ClockFacts> pool_clocks(const std::vector<const Row*>& measured) {
    std::vector<std::string> order;
    std::map<std::string, std::vector<const Row*>> by_variant;
    for (const Row* row : measured) {
        if ((*row)["clock_read_ns"] > 0) {
            if (by_variant[row->variant].empty()) {
                order.push_back(row->variant);
            }
            by_variant[row->variant].push_back(row);
        }
    }
    std::vector<ClockFacts> clocks;
    for (const std::string& variant : order) {
        const std::vector<const Row*>& rows = by_variant[variant];
        clocks.push_back({variant, median_of(rows, "clock_read_ns"),
                          median_of(rows, "clock_step_ns"), median_of(rows, "clock_true_ns"),
                          median_of(rows, "clock_recorded_ns")});
    }
    return clocks;
}

/// Rows that ran over 20% slower than the fastest of their table.
std::size_t count_slowed(const Group& group) {
    constexpr double most_drift = 1.2;
    double fastest = std::numeric_limits<double>::infinity();
    for (const JudgedRow& judged : group.rows) {
        fastest = std::fmin(fastest, pace(judged.row));
    }
    return static_cast<std::size_t>(std::ranges::count_if(group.rows, [&](const JudgedRow& judged) {
        return pace(judged.row) > most_drift * fastest;
    }));
}

void warn_of_machine(const std::vector<const Row*>& measured, Judgement& judgement) {
    constexpr double most_lost_pct = 10;
    const auto interrupted = static_cast<std::size_t>(std::ranges::count_if(
        measured, [&](const Row* row) { return (*row)["noise_pct"] > most_lost_pct; }));
    if (interrupted * 10 > measured.size()) {
        judgement.warnings.push_back(
            fmt::format("the machine is too noisy to trust: in {} of {} rows, over 10% of the time "
                        "went to interruptions. Close other programs and run again.",
                        interrupted, measured.size()));
    }
    std::size_t slowed = 0;
    for (const Group& group : judgement.groups) {
        slowed += count_slowed(group);
    }
    if (slowed * 10 > measured.size()) {
        judgement.warnings.push_back(fmt::format(
            "the machine changed speed: {} of {} rows ran over 20% slower than others in their "
            "table. To compare close rows, add --benchmark_repetitions=5 "
            "--benchmark_enable_random_interleaving.",
            slowed, measured.size()));
    }
}

void warn_of_row(const JudgedRow& judged, std::vector<std::string>& warnings) {
    constexpr double most_selfcheck_error = 0.1;
    const Row& row = judged.row;
    if (is_measured(row) && row.variant == "control" && !judged.within_noise) {
        warnings.push_back(fmt::format(
            "{} differs from the same code by {:.2g} ns: no smaller difference is claimed there.",
            row.name(), row["overhead_ns"]));
    }
    if (row["whole_blocks"] == 0) {
        warnings.push_back(fmt::format(
            "{} is too slow to fill a block in one sample, so its refills are overcharged.",
            row.name()));
    }
    if (row["bound_ns"] > 0 &&
        (row["overhead_lo_ns"] > row["bound_ns"] || row["overhead_hi_ns"] < 0)) {
        warnings.push_back(fmt::format(
            "in {}, the summary's interval misses the time with no profiler.", row.name()));
    }
    if (row["known_ns"] > 0 &&
        std::abs(row["overhead_ns"] / row["known_ns"] - 1) > most_selfcheck_error) {
        warnings.push_back(
            fmt::format("{} found {:.0f} ns of a known {:.0f} ns: distrust this run.", row.name(),
                        row["overhead_ns"], row["known_ns"]));
    }
}

}  // namespace

double drift_ns(const Row& a, const Row& b) {
    const double drift = std::max(pace(a) / pace(b), pace(b) / pace(a)) - 1;
    return std::isfinite(drift)
               ? drift * std::min(std::abs(a["overhead_ns"]), std::abs(b["overhead_ns"]))
               : 0;
}

Judgement judge(const Run& run) {
    std::vector<const Row*> measured;
    for (const Row& row : run.rows) {
        if (is_measured(row)) {
            measured.push_back(&row);
        }
    }
    Judgement judgement{
        group_rows(run), pool_clocks(measured), median_of(measured, "floor_ns"), {}};
    if (run.context.contains(context_key::caveat)) {
        judgement.warnings.push_back(run.fact(context_key::caveat));
    }
    warn_of_machine(measured, judgement);
    for (const Group& group : judgement.groups) {
        for (const JudgedRow& judged : group.rows) {
            warn_of_row(judged, judgement.warnings);
        }
    }
    return judgement;
}

}  // namespace tare::harness
