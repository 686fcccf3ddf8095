#pragma once

#include "harness/measure/subject.hpp"

namespace tare::harness {

/// The scenario `empty`, with push and pop compiled into a shared library.
void bare_ranges_in_library(Workload& workload, std::size_t iterations);

}  // namespace tare::harness
