#pragma once

#include <string>
#include <vector>

#include "harness/judge/budgets.hpp"
#include "harness/judge/comparison.hpp"
#include "harness/judge/ranking.hpp"
#include "profiler/render/table.hpp"

/// The reports of budgets, rankings and comparisons.
namespace tare::harness {

/// One line per broken budget.
std::vector<std::string> broken_budgets(const std::vector<CheckedBudget>& budgets);

/// One line per reason for skipping, with the budgets that it applies to.
std::vector<std::string> skipped_budgets(const std::vector<CheckedBudget>& budgets);

/// Adds nothing if there are none.
void add_budget_table(Report& report, const std::vector<CheckedBudget>& budgets);

Table ranking_table(const Ranking& ranking);

Report make_report(const std::vector<Ranking>& rankings, double threshold);

Table make_records(const std::vector<Ranking>& rankings);

/// The two sentences of a comparison's first line. The second is empty if every row changed.
std::string verdict_line(const Comparison& comparison, std::size_t broken_budgets, bool is_strict);
std::string what_could_be_missed(const Comparison& comparison);

/// For a comparison in which no row was judged: the cause, from its first row that gives one.
std::string why_nothing_compared(const Comparison& comparison);

/// The verdict, what changed, the budgets and `newcomers`, and then the rest.
Report make_report(const Comparison& comparison, const std::vector<CheckedBudget>& budgets,
                   const std::vector<Ranking>& newcomers, double threshold, bool is_strict = false);

Table make_records(const Comparison& comparison);

}  // namespace tare::harness
