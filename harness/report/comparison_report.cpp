#include "harness/report/comparison_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/budget_report.hpp"
#include "harness/report/change_fields.hpp"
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
    } else if (comparison.is_distrusted) {
        opening = "A self-check failed, so no time was judged";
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

Fields<ComparedRow> comparison_fields() {
    using Compared = const ComparedRow&;
    const auto in_units = [](double ComparedRow::* side) {
        return [side](Compared row) {
            return unit_for(row.metric, std::fmin(row.base, row.next)).format(row.*side);
        };
    };
    Fields<ComparedRow> fields{
        {"name",
         &ComparedRow::name,
         {.heading = "benchmark", .may_shrink = true},
         [](Compared row) { return row.metric == "real_time" ? row.name : short_name(row.name); }},
        {"benchmark", &ComparedRow::benchmark},
        {"metric", &ComparedRow::metric},
        {"verdict", [](Compared row) { return name_of(row.verdict); }, {"verdict"}},
        {"base",
         &ComparedRow::base,
         {.heading = "base", .goes_right = true},
         in_units(&ComparedRow::base)},
        {"new",
         &ComparedRow::next,
         {.heading = "new", .goes_right = true},
         in_units(&ComparedRow::next)},
        {"processes", [](Compared row) { return static_cast<std::int64_t>(row.processes); }}};
    add_change_columns(fields);
    fields.insert(
        fields.end(),
        {{"base_instructions", &ComparedRow::base_instructions},
         {"new_instructions",
          &ComparedRow::next_instructions,
          {.heading = "instr", .goes_right = true},
          instructions_of,
          true},
         {"note", &ComparedRow::note, {.heading = "note", .may_shrink = true}, {}, true}});
    add_change_keys(fields);
    return fields;
}

Table rows_table(std::string title, Rows rows, bool is_folded) {
    std::ranges::stable_sort(rows, {}, [&](const ComparedRow* row) {
        return std::pair{row->verdict,
                         row->change && !is_folded ? -std::abs(row->change->share.value) : 0};
    });
    Table table = table_for_people(std::move(title), comparison_fields(), rows);
    table.is_folded = is_folded;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        TableRow& line = table.rows[index];
        line.dim = is_folded;
        // With no figures, the note has the room of their columns.
        if (std::isnan(rows[index]->base) && std::isnan(rows[index]->next)) {
            line.cells.resize(2);
            line.remark = rows[index]->note;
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
                  {sample_line(comparison),
                   fmt::format("{} could see: the least change that these data would have shown. "
                               "The intervals hold together, with {:g}% confidence.",
                               verdict_legend(threshold), 100 * (1 - 2 * false_alarm_rate))},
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
    if (std::ranges::count(comparison.rows, counter::overhead_ns.name, &ComparedRow::metric) > 0) {
        report.notes.emplace_back(
            "base, new: the overhead per range, unless the name ends in another counter. The "
            "change "
            "is a share of the base overhead, or of half the floor if that is more, and one that "
            "code layout could explain is not called one. instr: instructions per range. Tails are "
            "judged where each side has two processes or more.");
    }
    return report;
}

Table make_records(const Comparison& comparison) {
    return table_for_programs(comparison_fields(), pointers_to(comparison.rows));
}

}  // namespace tare::harness
