#pragma once

#include <string>
#include <vector>

#include "harness/history/review.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// A table for each open cause, and a row or a sentence for each of the others.
Report make_report(const Review& review);

/// A row for each finding.
Table make_records(const Review& review);

/// The review's warnings, and one for each distrusted run.
std::vector<std::string> warnings_of(const Review& review);

}  // namespace tare::harness
