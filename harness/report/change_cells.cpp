#include "harness/report/change_cells.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tare::harness {

void add_change_columns(Table& table) {
    for (const char* heading : {"change", "interval", "could see"}) {
        table.columns.push_back({.heading = heading, .goes_right = true});
    }
}

void add_change_cells(TableRow& row, const std::optional<Change>& change) {
    if (!change) {
        row.cells.resize(row.cells.size() + 3);
        return;
    }
    row.cells.emplace_back(format_change(change->share.value));
    row.cells.emplace_back(format_change(change->share.low) + " to " +
                           format_change(change->share.high));
    row.cells.emplace_back(change->verdict == Verdict::inconclusive
                               ? format_change(change->detectable).substr(1)
                               : "");
}

void add_change_keys(Table& table) {
    table.columns.insert(table.columns.end(),
                         {{"change"}, {"change_low"}, {"change_high"}, {"detectable"}});
}

void add_change_values(TableRow& row, const std::optional<Change>& change) {
    if (change) {
        row.cells.insert(row.cells.end(), {change->share.value, change->share.low,
                                           change->share.high, change->detectable});
    } else {
        row.cells.resize(row.cells.size() + 4);
    }
}

std::string verdict_legend(double threshold) {
    return fmt::format(
        "slower, faster: the interval excludes zero and the change is over {0:g}%. same: all of it "
        "is within {0:g}%. could see: the least change that these data would have shown. The "
        "intervals hold together, with {1:g}% confidence.",
        100 * threshold, 100 * (1 - 2 * false_alarm_rate));
}

std::vector<std::string> broken_budgets(const std::vector<CheckedBudget>& budgets) {
    std::vector<std::string> lines;
    for (const auto& [budget, value, is_broken] : budgets) {
        if (is_broken && std::isnan(value)) {
            lines.push_back(fmt::format("{} has no counter {}, which its budget names.",
                                        budget.name, budget.counter));
        } else if (is_broken) {
            lines.push_back(fmt::format("{} breaks its budget: {} is {:.4g}, over {:g}.",
                                        budget.name, budget.counter, value, budget.max));
        }
    }
    return lines;
}

void add_budget_table(Report& report, const std::vector<CheckedBudget>& budgets) {
    const auto broken = std::ranges::count(budgets, true, &CheckedBudget::is_broken);
    Table table{
        "",
        {{"benchmark", "", 0, true}, {"counter"}, {"value", "", 3}, {"limit", "", 3}, {"budget"}},
        {},
        broken == 0};
    for (const auto& [budget, value, is_broken] : budgets) {
        const char* const cause = std::isnan(value) ? "BROKEN: no such counter" : "BROKEN";
        const char* const over = is_broken ? cause : "over, but within noise";
        if (is_broken || !std::isnan(value)) {
            table.rows.insert(is_broken ? table.rows.begin() : table.rows.end(),
                              {{short_name(budget.name), budget.counter, value, budget.max,
                                value <= budget.max ? "kept" : over}});
        }
    }
    const std::size_t unmeasured = budgets.size() - table.rows.size();
    table.title =
        fmt::format("Budgets: {} of {} broken{}", broken, table.rows.size(),
                    unmeasured > 0 ? fmt::format(", and {} more not measured", unmeasured) : "");
    if (!table.rows.empty()) {
        report.tables.push_back(std::move(table));
    } else if (unmeasured > 0) {
        report.warnings.emplace_back("no budget names a figure that was measured.");
    }
}

}  // namespace tare::harness
