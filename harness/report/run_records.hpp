#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/judge/judgement.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// Every row of several runs, each with the name of its run, as one table with every counter.
Table make_records(const std::vector<std::pair<std::string, Judgement>>& runs);

}  // namespace tare::harness
