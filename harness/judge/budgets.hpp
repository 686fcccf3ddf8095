#pragma once

#include <string>
#include <vector>

#include "harness/runs/budget_file.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

struct CheckedBudget {
    Budget budget;
    /// No figure if it was skipped.
    double value = no_figure;
    /// Beyond doubt: the whole interval lies over the limit.
    bool is_broken = false;
    /// Why it was not checked. Empty if it was.
    std::string skipped{};
};

/// One for each benchmark under each budget, with that benchmark's name. A budget that is skipped
/// for all of them for one reason comes once, under its own name.
std::vector<CheckedBudget> check_budgets(const std::vector<Budget>& budgets,
                                         const std::vector<Results>& processes);

}  // namespace tare::harness
