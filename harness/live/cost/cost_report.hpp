#pragma once

#include <string>
#include <vector>

#include "harness/live/cost/cost_rows.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {

/// It ends with the advice, so its warnings are among the notes before that.
Report cost_report(const std::string& program, const std::vector<CostRow>& rows,
                   const std::vector<std::string>& warnings);

Table cost_records(const std::vector<CostRow>& rows);

}  // namespace tare::harness
