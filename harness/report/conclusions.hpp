#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"

namespace tare::harness {

/// The scenario that stands for the family: `deep_wide`, or else the first real model, or else the
/// first of all. One that has a measured row goes before one that has none.
const Group& featured_group(const FamilyTables& family);

/// What a family of self-checks found. Empty for any other, whose variants are rivals.
std::string outcome_of_checks(const FamilyTables& family);

/// What the family's figures come to, in a few sentences: which contender is cheapest, by how much,
/// what ties, and how right each clock is.
std::vector<std::string> conclusions_of(const FamilyTables& family);

}  // namespace tare::harness
