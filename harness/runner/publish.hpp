#pragma once

#include <vector>

#include "harness/runner/flags.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

/// Hands rows that are measured already to Google Benchmark, which lists them, adds aggregates, and
/// writes its JSON and CSV. It cannot measure them itself, since it runs one row after another.
void publish(const std::vector<Repetitions>& rows, const Context& context, const Flags& flags);

}  // namespace tare::harness
