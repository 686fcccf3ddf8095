#pragma once

#include <functional>
#include <vector>

#include "harness/runner/flags.hpp"
#include "harness/runner/scenario_lists.hpp"

namespace tare::harness {

using MakeFamilies = std::function<std::vector<Family>(const std::vector<Scenario>&)>;

/// The whole of a benchmark program's main(). Tables are printed in the families' order.
int run_suite(int argc, char** argv, const MakeFamilies& make_families,
              double default_seconds = suite_row_seconds) noexcept;

}  // namespace tare::harness
