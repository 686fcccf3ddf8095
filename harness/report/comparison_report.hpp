#pragma once

#include <vector>

#include "harness/compare/budgets.hpp"
#include "harness/compare/comparison.hpp"
#include "harness/compare/ranking.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// The verdict, what changed, the budgets and `newcomers`, and then the rest.
Report make_report(const Comparison& comparison, const std::vector<CheckedBudget>& budgets,
                   const std::vector<Ranking>& newcomers, double threshold);

Table make_records(const Comparison& comparison);

}  // namespace tare::harness
