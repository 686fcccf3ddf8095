#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/runs/context.hpp"
#include "harness/runs/counters.hpp"
#include "harness/stats/estimate.hpp"

/// The model of a run. Readers give the Results of each process, and judge/pooling.hpp makes Rows
/// of them. Tables, rankings, comparisons and budgets are all views of those Rows.
namespace tare::harness {

/// What `tare compare --run` saw of the machine while a benchmark was timed. No file holds it.
struct Surroundings {
    /// The times of a probe of fixed work, at even intervals.
    std::vector<double> probes_ns{};
    /// The share of the benchmark's time that the machine gave to other programs.
    double lost_share = 0;
};

/// One line as Google Benchmark reports it: a repetition, or an aggregate of them.
struct Entry {
    std::string name;
    std::int64_t position = 0;  ///< In order of registration.
    std::string aggregate;      ///< Empty for a repetition.
    std::string error;
    double real_time_ns = 0;
    Counters counters;
    double cpu_time_ns = 0;
    /// The benchmark chose not to run, and `error` is its reason.
    bool is_skipped = false;
    bool is_threaded = false;
    double iterations = 0;  ///< Of an aggregate, its repetitions.
    Surroundings surroundings{};

    /// It is a repetition that has figures.
    [[nodiscard]] bool is_timed() const { return error.empty() && aggregate.empty(); }
    /// For how long such a repetition was timed.
    [[nodiscard]] double timed_ns() const { return real_time_ns * iterations; }

    /// NaN if there is no such counter.
    [[nodiscard]] double operator[](const Counter& wanted) const {
        return value_of(counters, wanted);
    }
};

/// What one process of any Google Benchmark program reported.
struct Results {
    Context context;
    std::vector<Entry> entries;
    std::vector<std::string> warnings;
};

/// One benchmark's entries from one process.
using Repetitions = std::vector<Entry>;

enum class Status : std::uint8_t { measured, failed, unavailable };

/// One benchmark, with all its processes and repetitions pooled.
struct Row {
    /// As Google Benchmark gives it.
    std::string name;
    // The parts of the name, for a row of bench_profiler.
    std::string family{};
    std::string variant{};
    std::string scenario{};
    Status status = Status::measured;
    std::string reason{};  ///< Why it is not measured.
    bool is_threaded = false;
    double real_time_ns = no_figure;
    Counters counters{};
    /// The added time for a unit of work, with the 95% interval that is both shown and judged.
    Estimate overhead{no_figure, no_figure, no_figure};
    std::vector<Repetitions> processes{};

    [[nodiscard]] bool is_measured() const { return status == Status::measured; }
    /// NaN if there is no such counter.
    [[nodiscard]] double operator[](const Counter& wanted) const {
        return value_of(counters, wanted);
    }
};

/// A run of bench_profiler, or of a program like it.
struct Run {
    Context context;
    std::vector<Row> rows;

    [[nodiscard]] std::string fact(const std::string& key,
                                   std::string_view otherwise = "unknown") const {
        return fact_in(context, key, otherwise);
    }
};

/// What Google Benchmark puts after the name of every row of ours.
inline constexpr std::string_view name_suffix = "/manual_time";

/// Without that suffix.
inline std::string short_name(std::string name) {
    if (const std::size_t at = name.rfind(name_suffix); at != std::string::npos) {
        name.erase(at, name_suffix.size());
    }
    return name;
}

}  // namespace tare::harness
