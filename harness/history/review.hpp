#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "harness/history/causes.hpp"
#include "harness/judge/budgets.hpp"

namespace tare::harness {

/// All that is concluded from a history. Holds pointers into the history.
struct Review {
    Review(const History& reviewed, double threshold, const std::vector<Budget>& limits = {})
        : history{reviewed},
          warnings{reviewed.warnings},
          causes{causes_of(find_changes(reviewed, threshold, warnings))},
          budgets{check_budgets(limits, {reviewed.newest})} {}
    Review(const History&& reviewed, double threshold,
           const std::vector<Budget>& limits = {}) = delete;

    /// The part of it that concerns one machine.
    [[nodiscard]] Review on(std::size_t chosen) const {
        Review part = *this;
        part.machine = chosen;
        part.causes = causes_on(chosen, std::move(part.causes));
        if (chosen != history.newest_machine) {
            part.budgets.clear();
        }
        return part;
    }

    [[nodiscard]] std::size_t count(Standing standing) const {
        return static_cast<std::size_t>(std::ranges::count(causes, standing, &Cause::standing));
    }
    [[nodiscard]] std::size_t broken_budgets() const {
        return static_cast<std::size_t>(
            std::ranges::count(budgets, true, &CheckedBudget::is_broken));
    }

    const History& history;
    /// Every warning except those about distrusted runs.
    std::vector<std::string> warnings;
    std::vector<Cause> causes;
    std::vector<CheckedBudget> budgets;
    /// Absent if the review covers all machines.
    std::optional<std::size_t> machine;
};

}  // namespace tare::harness
