#pragma once

#include <string>
#include <vector>

#include "harness/live/program.hpp"

namespace tare::harness {

struct Listing {
    /// In the program's order, without whatever else it prints.
    std::vector<std::string> names;
    /// How long the program takes to start and list them.
    double start_up_seconds = 0;
};

/// The benchmarks that `filter` selects. Throws std::runtime_error if the program has none at all,
/// or is no Google Benchmark program.
Listing list_benchmarks(Program& program, const std::string& filter, double most_seconds);

}  // namespace tare::harness
