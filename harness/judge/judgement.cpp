#include "harness/judge/judgement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/ties.hpp"

namespace tare::harness {
namespace {

/// Rows that ran over 20% slower than the fastest of their table. Rows that took turns never do.
std::ptrdiff_t count_slowed(const Group& group) {
    constexpr double most_drift = 1.2;
    double fastest = std::numeric_limits<double>::infinity();
    for (const MarkedRow& marked : group.rows) {
        fastest = std::fmin(fastest, pace_ns(*marked.row));
    }
    return std::ranges::count_if(group.rows, [&](const MarkedRow& marked) {
        return pace_ns(*marked.row) > most_drift * fastest;
    });
}

/// One control in twenty misses the baseline by chance, so that alone is no cause for a warning.
bool is_far_from_baseline(const Row& control) {
    return std::abs(control.overhead.value) > 1.5 * control.overhead.half_width();
}

void warn_of_machine(const Run& run, std::ptrdiff_t slowed, std::vector<std::string>& warnings) {
    constexpr double most_lost_pct = 10;
    const std::ptrdiff_t measured = std::ranges::count_if(run.rows, &Row::is_measured);
    const std::ptrdiff_t interrupted = std::ranges::count_if(
        run.rows, [&](const Row& row) { return row[counter::noise_pct] > most_lost_pct; });
    if (interrupted * 10 > measured) {
        warnings.push_back(
            fmt::format("the machine is too noisy to trust: in {} of {} rows, over 10% of the time "
                        "went to interruptions. Close other programs and run again.",
                        interrupted, measured));
    }
    if (slowed * 10 > measured) {
        warnings.push_back(fmt::format(
            "these rows did not take turns, and the machine changed speed: {} of {} ran over 20% "
            "slower than others in their table. Close rows may be in the wrong order.",
            slowed, measured));
    }
}

void warn_of_row(const Row& row, std::vector<std::string>& warnings) {
    if (row[counter::bound_ns] > 0 && std::abs(row[counter::total_error_pct]) > 10) {
        warnings.push_back(
            fmt::format("in {}, the corrected total is over 10% from the time with no profiler.",
                        short_name(row.name)));
    }
}

/// What a reader of the run's tables should know about how far they hold, gravest first.
std::vector<std::string> warnings_of(const Run& run, const std::vector<FamilyTables>& families) {
    std::vector<std::string> warnings;
    for (const char* key : {context_key::distrust, context_key::caveat}) {
        if (run.context.contains(key)) {
            warnings.push_back(run.fact(key));
        }
    }
    std::ptrdiff_t slowed = 0;
    std::vector<std::string> controls;
    for (const FamilyTables& family : families) {
        for (const Group& group : family.groups) {
            slowed += count_slowed(group);
            const MarkedRow* const control = group.find(control_variant);
            if (control != nullptr && is_far_from_baseline(*control->row)) {
                controls.push_back(fmt::format("{} differs by {:.2g} ns",
                                               short_name(control->row->name),
                                               control->row->overhead.value));
            }
        }
    }
    warn_of_machine(run, slowed, warnings);
    if (!controls.empty()) {
        warnings.push_back(
            fmt::format("a copy of the baseline does not tie with it, so no smaller difference "
                        "counts there: {}.",
                        fmt::join(controls, ", ")));
    }
    for (const Row& row : run.rows) {
        warn_of_row(row, warnings);
    }
    return warnings;
}

void mark_ties(Group& group) {
    std::vector<Estimate> intervals;
    std::vector<const Counters*> measured;
    for (const MarkedRow& marked : group.rows) {
        intervals.push_back(marked.row->overhead);
        if (marked.row->is_measured()) {
            measured.push_back(&marked.row->counters);
        }
    }
    std::vector<std::string> marks = tie_marks(intervals);
    for (std::size_t index = 0; index < marks.size(); ++index) {
        group.rows[index].ties = std::move(marks[index]);
    }
    // Rows that took turns agree on both already.
    const Counters pooled = pool_counters(measured);
    group.baseline_ns = value_of(pooled, counter::baseline_ns);
    group.floor_ns = value_of(pooled, counter::floor_ns);
}

FamilyTables tables_of(const Run& run, const std::vector<const Row*>& rows) {
    const std::string& name = rows.front()->family;
    FamilyTables family{name, run.fact(context_key::unit_of + name, units::range),
                        run.fact(context_key::baseline_of + name, baseline_variant),
                        run.context.contains(context_key::incidental + name)};
    std::map<std::string, std::size_t> group_of;
    std::set<std::string> variants;
    std::map<std::string, std::vector<const Counters*>> clocks;
    for (const Row* row : rows) {
        const auto [place, is_new] = group_of.try_emplace(row->scenario, family.groups.size());
        if (is_new) {
            family.groups.push_back({name, row->scenario});
        }
        family.groups[place->second].rows.push_back({row});
        if (variants.insert(row->variant).second) {
            family.variants.push_back(row->variant);
        }
        if ((*row)[counter::clock_read_ns] > 0) {
            clocks[row->variant].push_back(&row->counters);
        }
    }
    std::ranges::for_each(family.groups, mark_ties);
    for (const auto& [variant, parts] : clocks) {
        const Counters pooled = pool_counters(parts);
        family.clocks[variant] = {value_of(pooled, counter::clock_read_ns),
                                  value_of(pooled, counter::clock_step_ns),
                                  value_of(pooled, counter::clock_true_ns),
                                  value_of(pooled, counter::clock_recorded_ns),
                                  value_of(pooled, counter::misattributed_pct),
                                  value_of(pooled, counter::truth_error_pct)};
        auto& workloads = family.clocks[variant].workloads;
        for (const auto& [workload, wrong] : counter::wrong_by_workload) {
            if (const double percent = value_of(pooled, wrong); percent > 0) {
                workloads.emplace_back(workload, percent);
            }
        }
        std::ranges::sort(workloads, std::greater{}, [](const auto& each) { return each.second; });
    }
    return family;
}

}  // namespace

const MarkedRow* Group::find(const std::string& variant) const {
    const auto found = std::ranges::find(
        rows, variant, [](const MarkedRow& marked) -> auto& { return marked.row->variant; });
    return found != rows.end() ? &*found : nullptr;
}

bool FamilyTables::times_short_ranges(const std::string& variant) const {
    const auto clock = clocks.find(variant);
    return clock == clocks.end() || clock->second.times_short_ranges();
}

bool has_coarse_clock(const Row& row) {
    constexpr double longest_fine_step_ns = 10e3;
    return row[counter::clock_step_ns] > longest_fine_step_ns;
}

std::vector<const Row*> FamilyTables::contenders(const Group& group) const {
    std::vector<const Row*> rows;
    for (const MarkedRow& marked : group.rows) {
        const Row& row = *marked.row;
        if (row.is_measured() && row.variant != baseline && row.variant != control_variant &&
            row.variant != wrong_variant &&
            (unit != units::range || row[counter::is_profiler] > 0) &&
            times_short_ranges(row.variant) && !has_coarse_clock(row)) {
            rows.push_back(&row);
        }
    }
    std::ranges::stable_sort(rows, {}, [](const Row* row) { return row->overhead.value; });
    return rows;
}

double pace_ns(const Row& row) {
    return baseline_per_range_ns(row.counters) + row[counter::floor_ns];
}

Judgement judge(const Run& run) {
    std::vector<std::vector<const Row*>> by_family;
    std::map<std::string, std::size_t> places;
    for (const Row& row : run.rows) {
        const auto [place, is_new] = places.try_emplace(row.family, by_family.size());
        by_family.resize(places.size());
        by_family[place->second].push_back(&row);
    }
    Judgement judgement;
    for (const std::vector<const Row*>& rows : by_family) {
        judgement.families.push_back(tables_of(run, rows));
    }
    judgement.is_distrusted = run.context.contains(context_key::distrust);
    judgement.warnings = warnings_of(run, judgement.families);
    return judgement;
}

}  // namespace tare::harness
