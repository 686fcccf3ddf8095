#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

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
    /// How far a count can move with no change in the code: a workload that has threads allocates a
    /// little differently each time.
    double resolution = 0;

    [[nodiscard]] bool is_overhead() const {
        return paired != nullptr && name == counter::overhead_ns.name;
    }
};

/// Overhead, tail, bytes and allocations.
const std::vector<Metric>& our_metrics();

/// tare's own metrics for a row of bench_profiler, and `real_time` for any other row.
std::vector<Metric> default_metrics(const Row& row);

/// `higher_is_better` overrides what the name shows. If neither gives a direction, lower counts as
/// better, so call require_direction() before giving a verdict on a name that a user chose.
Metric metric_named(const std::string& name, std::optional<bool> higher_is_better = {});

/// Throws std::runtime_error, which asks for the direction, if it is not given and the name does
/// not show it. Google Benchmark's files do not say whether a counter is a cost or a rate.
void require_direction(const std::string& name, std::optional<bool> higher_is_better);

/// What `metric` gives in one process.
struct Reading {
    /// In logarithms, and more is worse.
    Uncertain judged;
    double plain;
};

/// From its repetitions, or from its aggregates if only those were kept. Absent if it has no value.
std::optional<Reading> read_process(const Metric& metric, const Repetitions& repetitions);

/// From each process that has a value.
std::vector<Reading> read_metric(const Metric& metric, const Row& row);

std::vector<Uncertain> judged_of(const std::vector<Reading>& readings);

/// NaN if there are none.
double median_plain(const std::vector<Reading>& readings);

/// A figure for each side, such that the two differ by `difference`, which is in the logarithms
/// that were judged. They are the sides' medians if those do. Both sides need a reading.
std::pair<double, double> figures_between(const Metric& metric, const std::vector<Reading>& base,
                                          const std::vector<Reading>& next, double difference);

/// Whether a time fell so far that the compiler has probably removed the work.
inline bool seems_optimised_away(double base_ns, double next_ns) {
    return next_ns < std::max(base_ns / 1000, std::min(1.0, base_ns / 4));
}

/// A benchmark's first metric goes by its name, and the others by NAME:METRIC.
inline std::string row_name(const std::string& benchmark, const Metric& metric, bool is_first) {
    return is_first ? benchmark : benchmark + ':' + metric.name;
}

}  // namespace tare::harness
