#pragma once

#include <string_view>
#include <vector>

#include "harness/runs/run.hpp"

/// What Google Benchmark's JSON and CSV have in common.
namespace tare::harness {

/// Throws std::runtime_error for what is no time unit.
double nanoseconds_in(std::string_view unit);

/// Whether Google Benchmark's suffix says that it ran on several threads.
bool names_threads(std::string_view name);

/// For CSV and old JSON, which show aggregates only by a suffix that a real name can imitate. So a
/// mean counts only beside a deviation or a median of the same stem.
void find_aggregates(std::vector<Entry>& entries);

}  // namespace tare::harness
