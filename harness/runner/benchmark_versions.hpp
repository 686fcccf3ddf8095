#pragma once

#include <memory>

#include <benchmark/benchmark.h>

/// What differs between the versions of Google Benchmark, from 1.7.1 on.
namespace tare::harness {

template <class Run>
inline constexpr bool is_before_1_8 = requires(Run run) { run.error_occurred; };

/// Older versions refuse a unit on --benchmark_min_time, and newer ones warn without it.
inline constexpr const char* seconds_suffix =
    is_before_1_8<benchmark::BenchmarkReporter::Run> ? "" : "s";

/// Up to 1.9.5, CreateDefaultDisplayReporter() keeps the reporter that it returns.
inline std::shared_ptr<benchmark::BenchmarkReporter> shared_reporter(
    benchmark::BenchmarkReporter* kept) {
    return {std::shared_ptr<void>{}, kept};
}

/// Later versions hand it over.
inline std::shared_ptr<benchmark::BenchmarkReporter> shared_reporter(
    std::unique_ptr<benchmark::BenchmarkReporter> owned) {
    return owned;
}

}  // namespace tare::harness
