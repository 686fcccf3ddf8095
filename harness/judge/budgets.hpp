#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// In format 1, a budget on time names no CPU, and is checked on every one.
inline constexpr int budgets_format_version = 2;

/// A limit on one counter.
struct Budget {
    /// A benchmark's name, or its leading parts up to a slash.
    std::string name;
    std::string counter;
    double max;
    /// The only CPU that it holds on, as machine_of() gives it. Empty if it holds on all.
    std::string cpu_model{};
};

/// Throws std::runtime_error with the path and the place.
std::vector<Budget> read_budgets(const std::filesystem::path& path);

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
