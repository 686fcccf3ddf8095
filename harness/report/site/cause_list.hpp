#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/history/review.hpp"

namespace tare::harness {

/// The site's entries, one for each cause. However long the history, they stay within a size: what
/// is left out is counted.
class CauseList {
public:
    /// See write_site() for `repository`. The lists of single machines share one allowance.
    CauseList(const Review& review, const std::string& repository);

    /// For the first screen: what is open, what was accepted, the runs to distrust, the budgets,
    /// and changes of a machine that have not gone. Call it first.
    std::string news();
    /// All other causes, folded.
    std::string rest();

private:
    /// Folds all but the first `shown`. The fold counts the rest as `noun`s.
    std::string entries(const char* id, const std::vector<const Cause*>& causes, std::size_t shown,
                        const char* noun);
    /// Folds all but the first two.
    [[nodiscard]] std::string remarks(const char* id, const char* heading,
                                      const std::vector<std::string>& texts) const;
    /// Each machine's list has ids of its own.
    [[nodiscard]] std::string own_id(std::string_view id) const;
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
