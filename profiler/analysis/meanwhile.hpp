#pragma once

#include <span>

#include "profiler/analysis/slowest.hpp"

namespace tare::detail {

/// Only this many calls learn of the other threads, since the work grows with their overlap.
inline constexpr std::size_t most_calls_with_other_threads = 100;

/// Reads the trace, and fills in what the other threads were in during the first of the calls.
void add_other_threads(const TraceSource& trace, std::span<SlowCall> calls);

}  // namespace tare::detail
