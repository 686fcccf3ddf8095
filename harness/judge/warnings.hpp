#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"

namespace tare::harness {

/// Whether a row of `correction` lies where the summary's interval says that it does.
bool lies_within_bound(const Row& row);

/// What a reader of the run's tables should know about how far they hold, gravest first.
std::vector<std::string> warnings_of(const Run& run, const std::vector<FamilyTables>& families);

}  // namespace tare::harness
