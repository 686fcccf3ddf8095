#pragma once

#include "harness/live/program.hpp"

namespace tare::harness {

/// Google Benchmark's own minimum time, which a benchmark's author has seen it with.
inline constexpr double usual_seconds = 0.5;

/// Whether a benchmark of `task` has a slow first iteration in every call, which no warm-up removes
/// and a brief run mostly times. `brief` is from one such run. It finds out by running longer ones.
bool starts_cold(Program& program, const Task& task, const Results& brief);

}  // namespace tare::harness
