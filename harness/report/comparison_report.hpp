#pragma once

#include <vector>

#include "harness/judge/budgets.hpp"
#include "harness/judge/comparison.hpp"
#include "harness/judge/ranking.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// The verdict, what changed, the budgets and `newcomers`, and then the rest.
Report make_report(const Comparison& comparison, const std::vector<CheckedBudget>& budgets,
                   const std::vector<Ranking>& newcomers, double threshold, bool is_strict = false);

Table make_records(const Comparison& comparison);

}  // namespace tare::harness
