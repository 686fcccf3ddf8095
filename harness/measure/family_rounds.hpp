#pragma once

#include <deque>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "harness/measure/row_sampler.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// One repetition of one row.
struct Measurement {
    std::string error;  ///< Empty unless the row failed, and then there is nothing else.
    /// For a unit of work, at the family's floor.
    Uncertain overhead_ns{};
    /// With the table's `baseline_ns` and the family's `floor_ns`, but not yet with the overhead.
    Counters counters{};
    double iterations = 0;
    double cpu_share = 0;
};

/// Measures the selected rows of one family together. In each round, every scenario's variants take
/// one sample each, in random order, so that all of them meet the same machine.
class FamilyRounds {
public:
    /// The rows of a scenario must be neighbours.
    explicit FamilyRounds(std::span<const RowSpec> rows);

    /// Told how much of a repetition's rounds is done, from 0 to 1.
    using OnProgress = std::function<void(double)>;

    /// One repetition of each row, in their order.
    std::vector<Measurement> measure(const Effort& effort, const OnProgress& on_progress);

private:
    /// The rows on one scenario.
    struct Table {
        std::optional<Workload> workload;
        std::vector<RowSampler> rows;
    };

    void take_rounds(const Effort& effort, const OnProgress& on_progress);
    /// Returns the counters of the baseline's own iterations.
    Counters take_jitter_turns(Table& table);
    [[nodiscard]] double floor_ns() const;
    /// One for each of its rows, from their short samples.
    std::vector<Measurement> measurements_of(Table& table, double floor_ns);
    void add_bursts(Table& table, const SustainedEffort& effort,
                    std::vector<Measurement>& measurements);

    std::deque<Table> tables_;
    std::mt19937 random_{std::random_device{}()};
};

}  // namespace tare::harness
