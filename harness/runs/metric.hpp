#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/runs/results.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// One benchmark's entries from one process.
using Repetitions = std::vector<const Entry*>;

struct Benchmark {
    std::string name;
    std::vector<Repetitions> processes;

    /// An entry that failed, or else one that was skipped, or null.
    [[nodiscard]] const Entry* trouble() const;
    [[nodiscard]] const Entry& first() const { return *processes.front().front(); }
};

/// In order of first appearance. They point into `processes`.
std::vector<Benchmark> benchmarks_of(const std::vector<Results>& processes);

/// One way of judging a benchmark.
struct Metric {
    enum class Kind : std::uint8_t {
        time,   ///< Drifts from process to process, within a margin.
        tail,   ///< Drifts beyond any margin.
        count,  ///< Is the same on every machine.
    };
    /// `real_time`, `cpu_time` or a counter.
    std::string name;
    Kind kind = Kind::time;
    /// See log_with_knee().
    double knee = 1e-9;
    /// If set, what is judged in place of the plain value: its ratio to work that ran beside it.
    double (*paired)(const Entry&) = nullptr;
    bool higher_is_better = false;
};

/// Overhead, tail, bytes and allocations.
const std::vector<Metric>& our_metrics();

/// Those for a row of bench_profiler, and otherwise `real_time`.
std::vector<Metric> default_metrics(const Entry& entry);

/// Rates, which the library names `*_per_second`, are better when higher.
Metric metric_named(const std::string& name);

/// NaN if it has none.
double value_of(const Entry& entry, const std::string& name);

/// What `metric` gives in one process.
struct Reading {
    /// In logarithms, and more is worse.
    Uncertain judged;
    double plain;
};

/// From the repetitions, or from the aggregates if only those were kept.
std::optional<Reading> read_metric(const Metric& metric, const Repetitions& repetitions);

/// From each process that has a value.
std::vector<Reading> read_metric(const Metric& metric, const Benchmark& benchmark);

std::vector<Uncertain> judged_of(const std::vector<Reading>& readings);

/// NaN if there are none.
double median_plain(const std::vector<Reading>& readings);

/// A benchmark's first metric goes by its name, and the others by NAME:METRIC.
inline std::string row_name(const std::string& benchmark, const Metric& metric, bool is_first) {
    return is_first ? benchmark : benchmark + ':' + metric.name;
}

}  // namespace tare::harness
