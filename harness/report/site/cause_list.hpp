#pragma once

#include <string>
#include <vector>

#include "harness/history/review.hpp"

namespace tare::harness {

/// The site's entries, one for each cause. However long the history, they stay within a size: what
/// is left out is counted.
class CauseList {
public:
    /// See write_site() for `repository`.
    CauseList(const Review& review, const std::string& repository)
        : review_{review}, history_{review.history}, repository_{repository} {}

    /// For the first screen: what is open, what was accepted, the runs to distrust, the budgets,
    /// and changes of a machine that have not gone. Call it first.
    std::string news();
    /// All other causes, folded.
    std::string rest();

private:
    /// Folds all but the first `shown`.
    std::string entries(const char* id, const std::vector<const Cause*>& causes, std::size_t shown);
    std::string entry(const Cause& cause);
    [[nodiscard]] std::string item(const Cause& cause, const Finding& finding) const;
    /// A link to the commits that it suspects, where there can be one.
    [[nodiscard]] std::string commit_of(const Cause& cause) const;
    [[nodiscard]] std::string budgets() const;

    const Review& review_;
    const History& history_;
    const std::string& repository_;
    std::size_t entries_left_ = 150;
    std::size_t items_left_ = 500;
};

}  // namespace tare::harness
