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

/// Measures `row` for at least `min_seconds` of instrumented time and fills in `state`.
/// Throws std::exception if the row cannot be believed.
void measure_row(const RowSpec& row, double min_seconds, benchmark::State& state);

}  // namespace tare::harness
