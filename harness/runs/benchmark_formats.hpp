#pragma once

#include <string_view>
#include <vector>

#include "harness/runs/run.hpp"

/// The readers of Google Benchmark's JSON and CSV, and what the two formats have in common.
namespace tare::harness {

/// Where the JSON begins, past any log lines; npos if there is none.
std::size_t find_benchmark_json(std::string_view text);

Results parse_benchmark_json(std::string_view text, std::size_t start);

/// Where the line of headings begins, past any preamble; npos if there is none.
std::size_t find_benchmark_csv(std::string_view text);

Results parse_benchmark_csv(std::string_view text, std::size_t start);

/// Throws std::runtime_error for what is no time unit.
double nanoseconds_in(std::string_view unit);

/// Whether Google Benchmark's suffix says that it ran on several threads.
bool names_threads(std::string_view name);

/// For CSV and old JSON, which show aggregates only by a suffix that a real name can imitate. So a
/// mean counts only beside a deviation or a median of the same stem.
void find_aggregates(std::vector<Entry>& entries);

}  // namespace tare::harness
