#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"
#include "harness/report/table.hpp"

/// What is shown of a family whose rows are scored by how far they bend a profile.
namespace tare::harness {

/// Variants down and scenarios across.
Table misattribution_table(const FamilyTables& family);
/// How far the sum of each profile is from the time with no profiler.
Table total_error_table(const FamilyTables& family);

/// Which variant is the most right, and what the others that are worth choosing trade for their
/// cost.
std::vector<std::string> accuracy_conclusions(const FamilyTables& family);

}  // namespace tare::harness
