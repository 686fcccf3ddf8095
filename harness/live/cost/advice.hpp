#pragma once

#include <string>
#include <vector>

#include "harness/live/cost/cost_rows.hpp"

namespace tare::harness {

/// Whether more than a few percent of its profile is surely in the wrong rows.
bool is_wrong(const CostRow& row);

struct Advice {
    /// Empty if none can be recommended.
    std::string variant;
    std::string sentence;
};

/// What to use for this program: first what is right, and then what is cheap.
Advice advise(const std::vector<CostRow>& rows);

}  // namespace tare::harness
