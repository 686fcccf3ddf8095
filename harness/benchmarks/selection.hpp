#pragma once

#include <string>
#include <vector>

#include "harness/benchmarks/row_benchmark.hpp"

namespace tare::harness {

/// The rows that a --benchmark_filter selects, in the order of their tables. The library applies
/// the filter too, but tells no one what it selected until each row runs.
struct Selection {
    std::vector<RowSpec> runnable;
    std::vector<RowSpec> unavailable;
};

/// Throws std::runtime_error if the filter is not a regular expression, or if nothing can run.
Selection select_rows(const std::vector<Family>& families, const std::string& filter);

}  // namespace tare::harness
