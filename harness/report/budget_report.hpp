#pragma once

#include <string>
#include <vector>

#include "harness/judge/budgets.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// One line for each that is broken.
std::vector<std::string> broken_budgets(const std::vector<CheckedBudget>& budgets);

/// One line for each reason to skip any, with those that it applies to.
std::vector<std::string> skipped_budgets(const std::vector<CheckedBudget>& budgets);

/// Adds nothing if there are none.
void add_budget_table(Report& report, const std::vector<CheckedBudget>& budgets);

}  // namespace tare::harness
