#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/compare/budgets.hpp"
#include "harness/report/table.hpp"
#include "harness/stats/verdict.hpp"

/// The parts that every comparison's report has.
namespace tare::harness {

/// Change, interval, and the least change that would have been seen.
void add_change_columns(Table& table);
void add_change_cells(TableRow& row, const std::optional<Change>& change);

/// The same for programs.
void add_change_keys(Table& table);
void add_change_values(TableRow& row, const std::optional<Change>& change);

std::string verdict_legend(double threshold);

/// One line for each that is broken.
std::vector<std::string> broken_budgets(const std::vector<CheckedBudget>& budgets);

/// Adds nothing if there are none.
void add_budget_table(Report& report, const std::vector<CheckedBudget>& budgets);

}  // namespace tare::harness
