#include "harness/report/run_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/ties.hpp"
#include "harness/report/family_tables.hpp"
#include "profiler/render/format.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

template <class Predicate>
bool any_row(const FamilyTables& family, Predicate is_wanted) {
    return std::ranges::any_of(family.groups, [&](const Group& group) {
        return std::ranges::any_of(group.rows,
                                   [&](const MarkedRow& marked) { return is_wanted(*marked.row); });
    });
}

/// Only the rows that have figures: the overhead table has said why the others have none.
Table brief_table(const FamilyTables& family, const Group& group, ColumnSet columns) {
    Table table = scenario_table(family, group, columns);
    std::erase_if(table.rows, [](const TableRow& row) { return !row.remark.empty(); });
    return table;
}

Table jitter_table(const FamilyTables& family, const Group& group) {
    Table table = brief_table(family, group, jitter_columns);
    table.title =
        fmt::format("{}: jitter on {}, as the µs of one iteration", family.name, group.scenario);
    return table;
}

/// All of a scenario's columns, with the jitter apart if one table would be too wide.
void add_whole_tables(const FamilyTables& family, const Group& group, std::vector<Table>& tables) {
    tables.push_back(scenario_table(family, group, all_columns));
    if (!fits_text_width(tables.back()) && !is_timed_whole(family)) {
        tables.back() = scenario_table(family, group, all_but_jitter_columns);
        tables.push_back(jitter_table(family, group));
    }
}

/// The tables after the overheads, where not every scenario's is wanted.
void add_brief_tables(const FamilyTables& family, std::vector<Table>& tables) {
    if (is_timed_whole(family)) {
        for (const Group& group : family.groups) {
            tables.push_back(brief_table(family, group, own_columns));
        }
        return;
    }
    const Group& featured = featured_group(family);
    tables.push_back(jitter_table(family, featured));
    // A clock changes no count but its instructions, so its own table stands in for the counts.
    const bool has_only_clocks =
        std::ranges::all_of(family.contenders(featured),
                            [&](const Row* row) { return family.clocks.contains(row->variant); });
    const bool has_instructions =
        any_row(family, [](const Row& row) { return row[counter::instructions_per_range] > 0; });
    if (family.clocks.empty() || !has_only_clocks || has_instructions) {
        tables.push_back(brief_table(family, featured, own_columns));
    }
}

void add_family(const FamilyTables& family, const Judgement& judgement, Detail detail,
                std::vector<Table>& tables) {
    std::ranges::move(overhead_tables(family), std::back_inserter(tables));
    if (!any_row(family, [](const Row& row) { return row.is_measured(); })) {
        return;
    }
    if (detail == Detail::everything) {
        for (const Group& group : family.groups) {
            add_whole_tables(family, group, tables);
        }
    } else if (family.unit != units::profiled_range) {
        add_brief_tables(family, tables);
    }
    if (family.unit == units::profiled_range) {
        tables.push_back(total_error_table(family));
        tables.push_back(misattribution_table(family));
    }
    if (!family.clocks.empty()) {
        tables.push_back(clock_table(family));
    }
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    tables.back().sentences =
        judgement.is_distrusted
            ? std::vector<std::string>{"Nothing is concluded, because a self-check failed."}
            : conclusions_of(family);
}

/// Each family has one floor. They differ as far as the machine's speed did between the families.
std::string floor_note(const std::vector<double>& floors) {
    const std::string low = format_figure(floors.empty() ? no_figure : std::ranges::min(floors));
    const std::string high = format_figure(floors.empty() ? no_figure : std::ranges::max(floors));
    return fmt::format("The floor, two bare reads of the cheapest fine clock, was {} ns.",
                       low == high ? low : low + " to " + high);
}

/// How seldom a cost may come and still be in a figure. Nothing if no row was run sustained.
void note_sustained_runs(const Run& run, std::vector<std::string>& notes) {
    double shortest_ns = no_figure;
    std::size_t sustained = 0;
    for (const Row& row : run.rows) {
        if (row[counter::sustained_for_ns] > 0) {
            shortest_ns = std::fmin(shortest_ns, row[counter::sustained_for_ns]);
            ++sustained;
        }
    }
    if (sustained > 0) {
        notes.push_back(fmt::format(
            "{} of the rows also ran sustained, and could have missed a cost that comes less than "
            "once in {}.",
            sustained, format_duration(shortest_ns)));
    }
}

}  // namespace

Table clock_table(const FamilyTables& family) {
    const std::string work = "short known work";
    Table table{family.name + ": what a read costs, and how right it is",
                {{"variant"},
                 {"read ns"},
                 {"resolution ns", "", 1},
                 {"true ns", work, 1},
                 {"recorded ns", work, 1},
                 {"error %", work, 1}}};
    const bool has_profiles = std::ranges::any_of(
        family.clocks, [](const auto& clock) { return clock.second.misattributed_pct > 0; });
    if (has_profiles) {
        table.columns.insert(table.columns.end(),
                             {{"misattributed %", "worst profile", 1}, {"on", "worst profile"}});
    }
    for (const std::string& variant : family.variants) {
        if (const auto found = family.clocks.find(variant); found != family.clocks.end()) {
            const ClockFacts& clock = found->second;
            table.rows.push_back({{variant, clock.read_ns, clock.step_ns, clock.true_ns,
                                   clock.recorded_ns, 100 * clock.error()}});
            if (has_profiles) {
                table.rows.back().cells.emplace_back(
                    clock.misattributed_pct > 0 ? clock.misattributed_pct : no_figure);
                table.rows.back().cells.emplace_back(worst_workload_of(clock));
            }
        }
    }
    return table;
}

std::vector<std::string> describe_platform(const Run& run) {
    namespace key = context_key;
    return {
        fmt::format("{}, {}, clock source {}, pinned to CPU {}", run.fact(key::cpu_model),
                    run.fact(key::kernel), run.fact(key::clock_source), run.fact(key::pinned_cpu)),
        fmt::format("tare {}, {}, {}", run.fact(key::commit), run.fact(key::compiler),
                    run.fact(key::compiler_flags))};
}

std::vector<std::string> table_legend(bool with_counts) {
    std::vector<std::string> legend{ties_legend};
    if (with_counts) {
        legend.emplace_back(
            "stop: ns to start, stop and free. faults: page faults per 1,000 ranges, outside "
            "refills. -: no figure to be had.");
    }
    return legend;
}

Report make_report(const Run& run, const Judgement& judgement, Detail detail) {
    const bool has_chosen_family =
        std::ranges::count(judgement.families, false, &FamilyTables::is_incidental) > 0;
    Report report;
    std::vector<std::string> folded;
    std::vector<double> floors;
    for (const FamilyTables& family : judgement.families) {
        if (detail == Detail::answer && family.is_incidental && has_chosen_family &&
            !any_row(family, [](const Row& row) { return row.status == Status::failed; })) {
            for (const std::string& variant : family.variants) {
                folded.push_back(family.name + '/' + variant);
            }
            continue;
        }
        add_family(family, judgement, detail, report.tables);
        if (const double floor_ns = featured_group(family).floor_ns; floor_ns > 0) {
            floors.push_back(floor_ns);
        }
    }
    report.notes = table_legend(std::ranges::any_of(report.tables, [](const Table& table) {
        return std::ranges::count(table.columns, "faults", &Column::heading) > 0;
    }));
    report.notes.push_back(floor_note(floors));
    note_sustained_runs(run, report.notes);
    if (!folded.empty()) {
        report.notes.push_back(
            fmt::format("The filter also caught {}. See --tare_detail, or a saved run.",
                        fmt::join(folded, ", ")));
    }
    std::ranges::copy(describe_platform(run), std::back_inserter(report.notes));
    report.warnings = judgement.warnings;
    return report;
}

}  // namespace tare::harness
