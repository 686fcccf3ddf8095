#pragma once

#include <string>

#include <benchmark/benchmark.h>

/// What differs between Google Benchmark 1.7.1 and 1.8 or later.
namespace tare::harness {

using LibraryRun = benchmark::BenchmarkReporter::Run;

template <class Run>
inline constexpr bool is_before_1_8 = requires(Run run) { run.error_occurred; };

/// Older versions refuse a unit on --benchmark_min_time, and newer ones warn without it.
inline constexpr const char* seconds_suffix = is_before_1_8<LibraryRun> ? "" : "s";

/// Empty if the run has no error.
template <class Run>
std::string error_of(const Run& run) {
    if constexpr (is_before_1_8<Run>) {
        return run.error_message;
    } else {
        return run.skip_message;
    }
}

}  // namespace tare::harness
