#pragma once

#include <string>
#include <vector>

#include "harness/history/findings.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// A hash's first digits, or the day if there is no commit.
std::string short_commit(const Night& night);

/// A series' name for people.
std::string title_of(const Series& series);

/// How many regressions are open, and since when.
std::string verdict_of(const History& history, const std::vector<Finding>& findings);

/// How much history there is.
std::string extent_of(const History& history);

Report make_report(const History& history, const std::vector<Finding>& findings);

Table make_records(const History& history, const std::vector<Finding>& findings);

}  // namespace tare::harness
