#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/reports.hpp"

namespace tare::harness {

std::vector<std::string> broken_budgets(const std::vector<CheckedBudget>& budgets) {
    std::vector<std::string> lines;
    for (const auto& [budget, value, is_broken, skipped] : budgets) {
        if (is_broken) {
            lines.push_back(fmt::format("{} breaks its budget: {} is {:.4g}, over {:g}.",
                                        budget.name, budget.counter, value, budget.max));
        }
    }
    return lines;
}

std::vector<std::string> skipped_budgets(const std::vector<CheckedBudget>& budgets) {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [budget, value, is_broken, skipped] : budgets) {
        if (!skipped.empty()) {
            by_reason[skipped].push_back(short_name(budget.name) + ':' + budget.counter);
        }
    }
    std::vector<std::string> lines;
    lines.reserve(by_reason.size());
    for (const auto& [reason, names] : by_reason) {
        lines.push_back(fmt::format("Budget{} skipped, because {}: {}.",
                                    names.size() > 1 ? "s" : "", reason, fmt::join(names, ", ")));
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
    for (const auto& [budget, value, is_broken, skipped] : budgets) {
        const char* const over = is_broken ? "BROKEN" : "over, but within noise";
        if (skipped.empty()) {
            table.rows.insert(is_broken ? table.rows.begin() : table.rows.end(),
                              {{short_name(budget.name), budget.counter, value, budget.max,
                                value <= budget.max ? "kept" : over}});
        }
    }
    const std::size_t skipped = budgets.size() - table.rows.size();
    table.title = fmt::format("Budgets: {} of {} broken{}", broken, table.rows.size(),
                              skipped > 0 ? fmt::format(", and {} more skipped", skipped) : "");
    std::ranges::copy(skipped_budgets(budgets), std::back_inserter(report.notes));
    if (!table.rows.empty()) {
        report.tables.push_back(std::move(table));
    } else if (skipped > 0) {
        report.warnings.emplace_back("every budget was skipped, so none has been kept or broken.");
    }
}

}  // namespace tare::harness
