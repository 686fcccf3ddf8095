#pragma once

#include <optional>
#include <string>

#include <benchmark/benchmark.h>

#include "harness/benchmarks/family.hpp"
#include "harness/measure/trial.hpp"

namespace tare::harness {

/// One variant of a family on one of its scenarios.
struct RowSpec {
    const Family* family;
    const Variant* variant;
    const Scenario* scenario;
    std::optional<double> instructions_per_unit{};

    /// Empty if it can run here.
    [[nodiscard]] std::string_view unavailable() const {
        return family->unavailable != nullptr && variant->unavailable.empty()
                   ? family->unavailable()
                   : variant->unavailable;
    }
    [[nodiscard]] bool has_trial() const { return !variant->pass; }
    [[nodiscard]] std::string name() const {
        return family->name + '/' + variant->name + '/' + scenario->name;
    }
};

/// Owns what a row's trial refers to.
class RowTrial {
public:
    explicit RowTrial(const RowSpec& row);

    [[nodiscard]] const Trial& trial() const { return trial_; }

private:
    Workload workload_;
    std::unique_ptr<Subject> subject_;
    Trial trial_;
};

/// One row as Google Benchmark runs it: once for each repetition.
class RowBenchmark {
public:
    /// A repetition has at least `min_seconds` of instrumented time.
    RowBenchmark(const RowSpec& row, double min_seconds) : row_{row}, min_seconds_{min_seconds} {}

    /// Fills in `state`. Throws std::exception if the row cannot be believed.
    void measure(benchmark::State& state);

private:
    Counters measure_trial(benchmark::State& state);
    void size_batch(const Trial& trial, benchmark::IterationCount wanted);

    RowSpec row_;
    double min_seconds_;
    // Kept, because the library insists that all repetitions have one iteration count.
    Plan plan_{};
    std::size_t samples_ = 0;
};

}  // namespace tare::harness
