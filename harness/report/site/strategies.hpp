#pragma once

#include <string>

#include "harness/history/history.hpp"

namespace tare::harness {

/// A fold for each family. In it, each scenario has a graph with a line for each variant, a
/// sentence on which is cheapest and since when, and the newest table. All three are of the machine
/// that is chosen, or else of the one that ran the family last. Empty if the history has no tables.
std::string strategies_section(const History& history, bool opens_first_family);

}  // namespace tare::harness
