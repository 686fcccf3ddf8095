#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// About 150 times a run of the whole suite.
inline constexpr std::size_t max_run_bytes = std::size_t{64} << 20;

/// Reads bench_profiler's JSON. Throws std::runtime_error with the place and the likely cause.
Run parse_run(std::string_view text);

/// The same, and errors begin with the path.
Run read_run(const std::filesystem::path& path);

}  // namespace tare::harness
