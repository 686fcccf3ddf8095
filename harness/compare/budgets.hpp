#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/compare/comparison.hpp"

namespace tare::harness {

inline constexpr int budgets_format_version = 1;

/// A limit that holds on any machine.
struct Budget {
    /// A benchmark's name, or its leading parts up to a slash.
    std::string name;
    std::string counter;
    double max;
};

/// Throws std::runtime_error with the path and the place.
std::vector<Budget> read_budgets(const std::filesystem::path& path);

struct CheckedBudget {
    Budget budget;
    /// No figure if nothing that the budget names was measured.
    double value = no_figure;
    /// Beyond doubt: the whole interval lies over the limit, or the row has no such counter.
    bool is_broken = false;
};

/// One for each benchmark under each budget, with that benchmark's name.
std::vector<CheckedBudget> check_budgets(const std::vector<Budget>& budgets,
                                         const std::vector<Results>& processes);

}  // namespace tare::harness
