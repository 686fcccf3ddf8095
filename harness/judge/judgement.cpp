#include "harness/judge/judgement.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/judge/ties.hpp"
#include "harness/judge/warnings.hpp"

namespace tare::harness {
namespace {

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

/// Runs of format 1 do not say. There, a row that stores bytes is taken for a profiler.
bool is_profiler(const Row& row) {
    return row.counters.contains(counter::is_profiler) ? row[counter::is_profiler] > 0
                                                       : row[counter::bytes_per_range] >= 1;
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
            row.variant != wrong_variant && (unit != units::range || is_profiler(row)) &&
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
