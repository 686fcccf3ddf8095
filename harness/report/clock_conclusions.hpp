#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"

/// Cheap is not good if it is wrong: a clock is judged by its worst profile, and then by its cost.
namespace tare::harness {

/// Where the clock's profile is most wrong. Empty if none was scored.
std::string worst_workload_of(const ClockFacts& clock);

/// Names the cheapest clock that is right, and says what the cheaper ones get wrong. Empty if the
/// family has no clock that was scored on several workloads.
std::vector<std::string> clock_recommendation(const FamilyTables& family, const Group& featured);

/// Names the clocks that are not ranked, because they tick too seldom.
std::vector<std::string> coarse_clock_notes(const FamilyTables& family);

}  // namespace tare::harness
