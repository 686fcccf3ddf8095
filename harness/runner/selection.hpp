#pragma once

#include <string>
#include <vector>

#include "harness/measure/family.hpp"

namespace tare::harness {

/// The rows that a --benchmark_filter selects, in the order of their tables. The filter may match a
/// row's name with or without the "/manual_time" that Google Benchmark appends.
struct Selection {
    std::vector<RowSpec> runnable;
    std::vector<RowSpec> unavailable;
    /// Families that the filter caught only because the name of a family that it asks for occurs in
    /// their rows' names, as "clock" does in ladder/clock_gettime.
    std::vector<const Family*> incidental;
};

/// Throws std::runtime_error if the filter is not a regular expression, or if nothing can run.
Selection select_rows(const std::vector<Family>& families, const std::string& filter);

}  // namespace tare::harness
