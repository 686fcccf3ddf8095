#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"

namespace tare::harness {

/// What a reader of the run's tables should know about how far they hold, gravest first.
std::vector<std::string> warnings_of(const Run& run, const std::vector<FamilyTables>& families);

}  // namespace tare::harness
