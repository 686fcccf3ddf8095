#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "harness/live/batch.hpp"

namespace tare::harness {

/// The sustained runs of a batch whose short pairs have begun. The first pair of them runs all of
/// its benchmarks, and later pairs only those that have hinted at bursts.
class SustainedBatch {
public:
    explicit SustainedBatch(Batch& brief);

    /// The last of the usual pairs is made as long as fits into `most_seconds`. Returns how long
    /// the pair took.
    double run_pair(Programs& programs, double most_seconds, std::mt19937& random);

    [[nodiscard]] bool wants_a_pair() const;
    [[nodiscard]] std::size_t pairs() const { return results_[1].size(); }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    /// How long the next pair is expected to take, at its shortest.
    [[nodiscard]] double least_cost() const { return cost_of(least_lengths()); }

    /// Some benchmark is further from its short pairs than a noisy machine usually puts it. Only
    /// then may the runs take time from the short pairs.
    [[nodiscard]] bool is_pressing() const;
    /// One side seems to have bursts that the other lacks, and they are large or still in doubt.
    [[nodiscard]] bool is_worth_an_overrun() const;

    [[nodiscard]] std::vector<Results>& results(std::size_t side) { return results_.at(side); }

private:
    /// The seconds for which each side is asked to run each benchmark.
    using Lengths = std::array<double, 2>;

    /// The usual pairs have left the size of one side's bursts in doubt.
    [[nodiscard]] bool wants_an_extra_pair() const;
    [[nodiscard]] Lengths least_lengths() const;
    [[nodiscard]] Lengths lengths_within(double seconds) const;
    [[nodiscard]] double cost_of(const Lengths& lengths) const;
    [[nodiscard]] Task task_for(const Programs& programs, double seconds) const;
    void weigh();

    Batch& brief_;
    std::vector<std::string> names_;
    std::array<std::vector<Results>, 2> results_;
    double first_seconds_;
    /// The seconds that a process takes for each second that a benchmark is asked to run. Google
    /// Benchmark runs 1.4 times as long as it is asked to, after shorter tries.
    double stretch_ = 2.1;
    /// For all of its benchmarks. While it has any, at most one side is.
    std::array<bool, 2> is_steady_{};
    /// For any of its benchmarks.
    bool is_rough_ = false;
    // The largest among the batch's benchmarks, in tolerances.
    double disagreement_ = 0;
    double one_sided_ = 0;
};

}  // namespace tare::harness
