#pragma once

#include "harness/runs/results.hpp"

namespace tare::harness {

/// Where the line of headings begins, past any preamble; npos if there is none.
std::size_t find_benchmark_csv(std::string_view text);

Results parse_benchmark_csv(std::string_view text, std::size_t start);

}  // namespace tare::harness
