#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/report/table.hpp"
#include "harness/runs/judgement.hpp"

namespace tare::harness {

/// One table for each family and scenario, and one of the clocks' own properties.
Report make_report(const Run& run, const Judgement& judgement);

/// Every row of several runs, each with the name of its run, as one table with every counter.
Table make_records(const std::vector<std::pair<std::string, Judgement>>& runs);

}  // namespace tare::harness
