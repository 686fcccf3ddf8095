#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/change_fields.hpp"
#include "harness/judge/reports.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

using Rows = std::vector<const ComparedRow*>;

bool instructions_changed(const ComparedRow& row) {
    return row.functions ? !row.functions->empty()
                         : std::abs(row.next_instructions - row.base_instructions) >= 0.5;
}

/// No figure unless the row is an overhead.
double added_ns(const ComparedRow& row) {
    return row.is_overhead ? row.next - row.base : no_figure;
}

std::string with_sign(double figure, const std::string& text) {
    return figure > 0 ? '+' + text : text;
}

std::string shown_name(const ComparedRow& row) {
    return row.metric == "real_time" ? row.name : short_name(row.name);
}

/// A longer one goes under its table, where it is not cut.
bool fits_in_table(const std::string& note) {
    constexpr std::size_t most_width = 24;
    return width_of(note) <= most_width;
}

std::string instructions_of(const ComparedRow& row) {
    const std::string now =
        std::isnan(row.next_instructions) ? "" : format_figure(row.next_instructions, 0);
    return instructions_changed(row) ? format_figure(row.base_instructions, 0) + " → " + now : now;
}

/// Both sides of each of a command's metrics, for programs.
void add_usage_keys(Fields<ComparedRow>& fields) {
    constexpr std::array keys{"wall_ns", "cpu_ns", counter::peak_bytes.name};
    for (std::size_t index = 0; index < keys.size(); ++index) {
        for (const auto& [prefix, side] :
             {std::pair{"base_", &ComparedUsage::base}, {"new_", &ComparedUsage::next}}) {
            fields.push_back({std::string{prefix} + keys.at(index),
                              [index, figure = side](const ComparedRow& row) {
                                  return row.usage.empty() ? no_figure : row.usage[index].*figure;
                              }});
        }
    }
}

Fields<ComparedRow> comparison_fields() {
    using Compared = const ComparedRow&;
    const auto in_units = [](double ComparedRow::* side) {
        return [side](Compared row) {
            return unit_for(row.metric, std::fmin(row.base, row.next)).format(row.*side);
        };
    };
    Fields<ComparedRow> fields{
        {"name", &ComparedRow::name, {.heading = "benchmark", .may_shrink = true}, shown_name},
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
        {"processes", [](Compared row) { return static_cast<std::int64_t>(row.processes); }},
        {"",
         added_ns,
         {.heading = "a range", .goes_right = true},
         [](Compared row) {
             const double added = added_ns(row);
             return with_sign(added, unit_for(row.metric, std::abs(added)).format(added));
         },
         true}};
    add_change_columns(fields);
    fields.insert(fields.end(),
                  {{"base_instructions", &ComparedRow::base_instructions},
                   {"new_instructions",
                    &ComparedRow::next_instructions,
                    {.heading = "instr", .goes_right = true},
                    instructions_of,
                    true},
                   {"note",
                    &ComparedRow::note,
                    {"note"},
                    [](Compared row) { return fits_in_table(row.note) ? row.note : ""; },
                    true}});
    add_change_keys(fields);
    fields.insert(fields.end(),
                  {{"overhead_change_ns", added_ns},
                   {"sustained_runs",
                    [](Compared row) { return static_cast<std::int64_t>(row.sustained_runs); }},
                   {"longest_gap_ns", &ComparedRow::longest_gap_ns},
                   {"detectable_in_bursts", &ComparedRow::detectable_in_bursts}});
    add_usage_keys(fields);
    return fields;
}

Fields<FunctionChange> function_fields() {
    using Changed = const FunctionChange&;
    constexpr std::size_t most_width = 200;
    return {{"name",
             &FunctionChange::name,
             {.heading = "function", .may_shrink = true},
             [](Changed function) { return shortened(function.name, most_width); }},
            {"base_instructions", &FunctionChange::base_instructions, {"base", "", 1}},
            {"new_instructions", &FunctionChange::next_instructions, {"new", "", 1}},
            {"",
             [](Changed function) {
                 return with_sign(function.added(), format_figure(function.added(), 1));
             },
             {.heading = "change", .goes_right = true}}};
}

Table functions_table(const ComparedRow& row, const std::vector<FunctionChange>& functions) {
    constexpr std::size_t most_shown = 5;
    std::vector<const FunctionChange*> shown = pointers_to(functions);
    shown.resize(std::min(shown.size(), most_shown));
    Table table =
        table_for_people(fmt::format("Why {} is {}: instructions per {}, by function",
                                     shown_name(row), name_of(row.verdict), row.counted_unit),
                         function_fields(), shown);
    table.is_folded = true;
    return table;
}

Table usage_table(const ComparedRow& row) {
    using Used = const ComparedUsage&;
    const auto in_units = [](double ComparedUsage::* side) {
        return [side](Used usage) {
            return unit_for(usage.metric, std::fmin(usage.base, usage.next)).format(usage.*side);
        };
    };
    const auto title_of = [](Used usage) {
        return usage.metric == "real_time"  ? "wall time"
               : usage.metric == "cpu_time" ? "CPU time"
                                            : "peak memory";
    };
    Fields<ComparedUsage> fields{
        {"", title_of, {"a run's"}},
        {"", in_units(&ComparedUsage::base), {.heading = "base", .goes_right = true}},
        {"", in_units(&ComparedUsage::next), {.heading = "new", .goes_right = true}}};
    add_change_columns(fields);
    fields.pop_back();  // What it could see matters only to a verdict.
    return table_for_people("What a run takes", fields, pointers_to(row.usage));
}

/// One for each long note, after the rows that have it.
std::vector<std::string> long_notes(const Rows& rows) {
    constexpr std::size_t most_named = 3;
    std::map<std::string, std::vector<std::string>> names_by_note;
    for (const ComparedRow* row : rows) {
        if (!fits_in_table(row->note)) {
            names_by_note[row->note].push_back(shown_name(*row));
        }
    }
    std::vector<std::string> sentences;
    for (auto& [note, names] : names_by_note) {
        if (const std::size_t count = names.size(); count > most_named + 1) {
            names.resize(most_named);
            names.push_back(fmt::format("and {} more", count - most_named));
        }
        sentences.push_back(fmt::format("{}: {}", fmt::join(names, ", "), note));
    }
    return sentences;
}

Table rows_table(std::string title, Rows rows, bool is_folded) {
    std::ranges::stable_sort(rows, {}, [&](const ComparedRow* row) {
        return std::pair{row->verdict,
                         row->change && !is_folded ? -std::abs(row->change->share.value) : 0};
    });
    Table table = table_for_people(std::move(title), comparison_fields(), rows);
    table.is_folded = is_folded;
    table.sentences = long_notes(rows);
    std::ranges::for_each(table.rows, [&](TableRow& line) { line.dim = is_folded; });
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
                   const std::vector<Ranking>& newcomers, double threshold, bool is_strict) {
    Report report{{},
                  {},
                  {sample_line(comparison),
                   fmt::format("{} could see: the least change that these data would have shown. "
                               "The intervals hold together, with {:g}% confidence.",
                               verdict_legend(threshold), 100 * (1 - 2 * false_alarm_rate))},
                  comparison.warnings,
                  verdict_line(comparison, broken_budgets(budgets).size(), is_strict),
                  what_could_be_missed(comparison)};
    Rows changed;
    Rows unchecked;
    Rows rest;
    for (const ComparedRow& row : comparison.rows) {
        const bool has_changed = row.verdict < Verdict::not_comparable || instructions_changed(row);
        Rows& unchanged = row.is_unchecked() ? unchecked : rest;
        (has_changed ? changed : unchanged).push_back(&row);
    }
    if (!changed.empty()) {
        report.tables.push_back(rows_table("Changed", changed, false));
    }
    for (const ComparedRow* row : changed) {
        if (row->functions && !row->functions->empty()) {
            report.tables.push_back(functions_table(*row, *row->functions));
        }
    }
    if (!unchecked.empty()) {
        report.tables.push_back(rows_table("Not compared", unchecked, false));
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
    for (const ComparedRow& row : comparison.rows) {
        if (!row.usage.empty()) {
            report.tables.push_back(usage_table(row));
        }
    }
    if (std::ranges::count(comparison.rows, counter::overhead_ns.name, &ComparedRow::metric) > 0) {
        report.notes.emplace_back(
            "base, new: the overhead per range, unless the name ends in another counter. a range: "
            "their difference. change: that as a share of the base overhead, or of half the floor "
            "if that is more. One that code layout could explain is not called a change. instr: "
            "instructions per range. A new p99 is given at the base's speed.");
    }
    return report;
}

Table make_records(const Comparison& comparison) {
    Table table = table_for_programs(comparison_fields(), pointers_to(comparison.rows));
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        if (const auto& functions = comparison.rows[index].functions) {
            const Table inner = table_for_programs(function_fields(), pointers_to(*functions));
            NestedList list{"functions", inner.columns};
            std::ranges::transform(inner.rows, std::back_inserter(list.records), &TableRow::cells);
            table.rows[index].lists.push_back(std::move(list));
        }
    }
    return table;
}

}  // namespace tare::harness
