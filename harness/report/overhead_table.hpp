#pragma once

#include <vector>

#include "harness/judge/judgement.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// A family's overheads, variants down and scenarios across, each with its interval and tie marks.
/// There is more than one table only if the scenarios do not fit the width of a terminal.
std::vector<Table> overhead_tables(const FamilyTables& family);

}  // namespace tare::harness
