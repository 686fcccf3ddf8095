#pragma once

#include <benchmark/benchmark.h>

#include "harness/benchmarks/family.hpp"

namespace tare::harness {

/// Measures a variant that has a `pass`. Each pass is one iteration, and one sample.
Counters measure_passes(const Variant& variant, const Scenario& scenario, benchmark::State& state);

}  // namespace tare::harness
