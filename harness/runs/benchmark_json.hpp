#pragma once

#include <string_view>

#include <nlohmann/json.hpp>

namespace tare::harness {

/// Parses JSON as Google Benchmark writes it, which is not strict: NaN and Infinity become null,
/// and strings may hold raw control bytes and bad UTF-8.
/// Throws std::runtime_error with the line and the likely cause.
nlohmann::json parse_benchmark_json(std::string_view text);

}  // namespace tare::harness
