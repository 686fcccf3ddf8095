#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/history/history.hpp"
#include "harness/history/review.hpp"

/// The parts that the site's page is made of.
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

/// The JSON that the page's scripts draw from. values.js describes it. It is safe inside a script
/// element.
class GraphData {
public:
    explicit GraphData(const Review& review);

    /// The nights, the machines and their spells, and each series' name.
    [[nodiscard]] std::string index() const;
    /// Changes whenever the index does, so that an open page can tell values that do not fit it.
    [[nodiscard]] const std::string& edition() const { return edition_; }
    /// Every night's value, and the changes.
    [[nodiscard]] std::string values_of(const Series& series) const;

private:
    [[nodiscard]] std::string members_of_index() const;
    [[nodiscard]] const std::vector<const Finding*>& findings_of(const Series& series) const;

    const Review& review_;
    /// At the series' own index, with the open ones first.
    std::vector<std::vector<const Finding*>> findings_;
    std::string edition_;
};

/// A name for the file of a series' values, which stays the same from night to night.
std::string file_of(const Series& series);

/// A fold for each family. In it, each scenario has a graph with a line for each variant, a
/// sentence on which is cheapest and since when, and the newest table. All three are of the machine
/// that is chosen, or else of the one that ran the family last. Empty if the history has no tables.
std::string strategies_section(const History& history, bool opens_first_family);

}  // namespace tare::harness
