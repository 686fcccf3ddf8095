#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tare::harness {

/// Our own flags, and those of Google Benchmark's that it has no way to tell us.
struct Flags {
    bool count_instructions = false;
    bool published_lstm = false;
    bool shows_detail = false;
    bool prints_version = false;
    /// This is the process that count_instructions starts.
    bool under_callgrind = false;

    double min_seconds = 0;
    std::size_t min_iterations = 0;
    double warm_up_seconds = 0;
    int repetitions = 1;
    bool lists_rows = false;
    bool prints_tables = true;
    std::optional<bool> colour;
    std::string out_path;
    std::string out_format;

    /// What Google Benchmark is to parse, with the program's name first.
    std::vector<std::string> for_benchmark;
};

// A row's instrumented time, unless --benchmark_min_time is given. bench_profiler has hundreds of
// rows. A tare::Bench has a few dozen, and can afford narrower intervals.
inline constexpr double suite_row_seconds = 0.05;
inline constexpr double own_bench_row_seconds = 0.2;

inline constexpr const char* published_lstm_flag = "--tare_published_lstm";

/// Like Google Benchmark, it falls back on BENCHMARK_* variables. `default_seconds` stands in for
/// --benchmark_min_time. Throws std::runtime_error.
Flags parse_flags(const std::vector<std::string>& arguments, double default_seconds);

void print_help();

}  // namespace tare::harness
