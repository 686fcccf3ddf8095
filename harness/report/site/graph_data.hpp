#pragma once

#include <string>
#include <vector>

#include "harness/history/review.hpp"

namespace tare::harness {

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

}  // namespace tare::harness
