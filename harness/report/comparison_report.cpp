#include "harness/report/comparison_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/change_cells.hpp"
#include "harness/report/quantity.hpp"
#include "harness/report/ranking_report.hpp"

namespace tare::harness {
namespace {

using Rows = std::vector<const ComparedRow*>;

std::string verdict_line(const Comparison& comparison, std::size_t broken) {
    std::map<Verdict, std::size_t> counts;
    for (const ComparedRow& row : comparison.rows) {
        ++counts[row.verdict];
    }
    std::vector<std::string> parts;
    if (broken > 0) {
        parts.push_back(fmt::format("{} over budget", broken));
    }
    for (const auto& [verdict, count] : counts) {
        parts.push_back(
            fmt::format("{} {}", count,
                        verdict == Verdict::not_comparable ? "not comparable" : name_of(verdict)));
    }
    const char* opening = "No regression found";
    if (broken > 0 || counts.contains(Verdict::slower)) {
        opening = "Regression";
    } else if (counts.contains(Verdict::failed)) {
        opening = "Failure";
    } else if (std::ranges::none_of(comparison.rows, [](const ComparedRow& row) {
                   return row.change && row.verdict != Verdict::not_comparable;
               })) {
        opening = "Nothing could be compared";
    }
    return fmt::format("{}: {}.", opening, fmt::join(parts, ", "));
}

bool instructions_changed(const ComparedRow& row) {
    return std::abs(row.next_instructions - row.base_instructions) >= 0.5;
}

std::string instructions_of(const ComparedRow& row) {
    const std::string now =
        std::isnan(row.next_instructions) ? "" : format_figure(row.next_instructions, 0);
    return instructions_changed(row) ? format_figure(row.base_instructions, 0) + " → " + now : now;
}

Table rows_table(std::string title, Rows rows, bool is_folded) {
    std::ranges::stable_sort(rows, {}, [&](const ComparedRow* row) {
        return std::pair{row->verdict,
                         row->change && !is_folded ? -std::abs(row->change->share.value) : 0};
    });
    const bool has_instructions = std::ranges::any_of(
        rows, [](const ComparedRow* row) { return !instructions_of(*row).empty(); });
    const bool has_notes =
        std::ranges::any_of(rows, [](const ComparedRow* row) { return !row->note.empty(); });
    Table table{std::move(title),
                {{.heading = "benchmark", .may_shrink = true},
                 {"verdict"},
                 {.heading = "base", .goes_right = true},
                 {.heading = "new", .goes_right = true}},
                {},
                is_folded};
    add_change_columns(table);
    if (has_instructions) {
        table.columns.push_back({.heading = "instr", .goes_right = true});
    }
    if (has_notes) {
        table.columns.push_back({.heading = "note", .may_shrink = true});
    }
    for (const ComparedRow* row : rows) {
        TableRow& line = table.rows.emplace_back(TableRow{
            {row->metric == "real_time" ? row->name : short_name(row->name), name_of(row->verdict)},
            "",
            is_folded});
        if (std::isnan(row->base) && std::isnan(row->next)) {
            line.remark = row->note;
            continue;
        }
        const Unit unit = unit_for(row->metric, std::fmin(row->base, row->next));
        line.cells.insert(line.cells.end(), {unit.format(row->base), unit.format(row->next)});
        add_change_cells(line, row->change);
        if (has_instructions) {
            line.cells.emplace_back(instructions_of(*row));
        }
        if (has_notes) {
            line.cells.emplace_back(row->note);
        }
    }
    return table;
}

std::string sample_line(const Comparison& comparison) {
    std::vector<std::size_t> counts;
    for (const ComparedRow& row : comparison.rows) {
        if (row.processes > 0) {
            counts.push_back(row.processes);
        }
    }
    const auto [least, most] =
        counts.empty() ? std::ranges::minmax_result<std::size_t>{} : std::ranges::minmax(counts);
    return fmt::format("Processes a side, for each row: {}{}.", least,
                       most > least ? fmt::format(" to {}", most) : "");
}

}  // namespace

Report make_report(const Comparison& comparison, const std::vector<CheckedBudget>& budgets,
                   const std::vector<Ranking>& newcomers, double threshold) {
    Report report{{},
                  {},
                  {sample_line(comparison), verdict_legend(threshold)},
                  comparison.warnings,
                  verdict_line(comparison, broken_budgets(budgets).size())};
    Rows changed;
    Rows rest;
    for (const ComparedRow& row : comparison.rows) {
        (row.verdict < Verdict::not_comparable || instructions_changed(row) ? changed : rest)
            .push_back(&row);
    }
    if (!changed.empty()) {
        report.tables.push_back(rows_table("Changed", changed, false));
    }
    for (const Ranking& ranking : newcomers) {
        report.tables.push_back(ranking_table(ranking));
        report.tables.back().title.insert(0, "New in ");
    }
    add_budget_table(report, budgets);
    if (!rest.empty()) {
        report.tables.push_back(
            rows_table(fmt::format("The rest: {} of {} rows", rest.size(), comparison.rows.size()),
                       rest, true));
    }
    if (std::ranges::count(comparison.rows, "overhead_ns", &ComparedRow::metric) > 0) {
        report.notes.emplace_back(
            "base, new: the overhead per range, unless the name ends in another counter. The "
            "change is that "
            "of the profiled workload's time, over the baseline that ran in turn with it. instr: "
            "instructions per range. Tails are judged where each side has two processes or more.");
    }
    return report;
}

Table make_records(const Comparison& comparison) {
    Table table{"",
                {{"name"},
                 {"benchmark"},
                 {"metric"},
                 {"verdict"},
                 {"base"},
                 {"new"},
                 {"processes"},
                 {"base_instructions"},
                 {"new_instructions"},
                 {"note"}}};
    add_change_keys(table);
    for (const ComparedRow& row : comparison.rows) {
        add_change_values(table.rows.emplace_back(TableRow{
                              {row.name, row.benchmark, row.metric, name_of(row.verdict), row.base,
                               row.next, static_cast<std::int64_t>(row.processes),
                               row.base_instructions, row.next_instructions, row.note}}),
                          row.change);
    }
    return table;
}

}  // namespace tare::harness
