#pragma once

#include <string>

#include "harness/peers/standings.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// The table, how each of tare's rows stands to the cheapest rival, and every row's settings.
Report standings_report(const Standings& standings, const Context& machine);

/// An SVG file of cost against error. Empty if no row's accuracy is known.
std::string standings_chart(const Standings& standings);

}  // namespace tare::harness
