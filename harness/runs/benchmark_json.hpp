#pragma once

#include "harness/runs/results.hpp"

namespace tare::harness {

/// Where the JSON begins, past any log lines; npos if there is none.
std::size_t find_benchmark_json(std::string_view text);

Results parse_benchmark_json(std::string_view text, std::size_t start);

}  // namespace tare::harness
