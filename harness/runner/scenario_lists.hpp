#pragma once

#include <string_view>
#include <vector>

#include "harness/measure/family.hpp"

namespace tare::harness {

/// The one scenario on which tare's own strategies are also run sustained.
inline constexpr const char* usual_sustained_scenario = "deep_wide";

/// `lstm_published` takes seconds an iteration, so it comes only on request.
std::vector<Scenario> standard_scenarios(bool with_published_lstm);

/// The scenarios whose names start with `prefix`.
std::vector<Scenario> scenarios_named(std::vector<Scenario> scenarios, std::string_view prefix);

/// `empty` and `deep_wide`.
std::vector<Scenario> short_list(std::vector<Scenario> scenarios);

/// The family `accuracy`, with its scenarios and no variant yet.
Family family_for_accuracy();

}  // namespace tare::harness
