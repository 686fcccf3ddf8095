#pragma once

#include <string>
#include <vector>

#include "harness/measure/family.hpp"

namespace tare::harness {

/// A family that starts with `no_profiler` and with `control`, a second compiled copy of it.
Family profiler_family(std::string name, std::vector<Scenario> scenarios);

}  // namespace tare::harness
