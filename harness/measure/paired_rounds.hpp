#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <vector>

#include "harness/measure/trial.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

struct Overhead {
    Estimate per_unit_ns;
    double baseline_ns;      ///< One iteration.
    double instrumented_ns;  ///< One iteration.
    double floor_ns;
    double stop_ns;  ///< Per unit of work.
    /// The share of the time that went to interruptions.
    double noise;
};

/// Measures added time. A sample is one whole recording, refills and first event included, during
/// which the subject, the baseline and the floor take short turns in random order.
class PairedRounds {
public:
    static constexpr std::size_t least_samples = 10;

    PairedRounds(const Trial& trial, const Plan& plan);

    /// Told `true` before each of the subject's turns and `false` after it.
    using OnTurn = std::function<void(bool)>;

    /// Returns the time of the subject's turns.
    double take_sample(const OnTurn& on_turn);

    /// Needs at least two samples.
    [[nodiscard]] Overhead result() const;

private:
    double take_turns(const OnTurn& on_turn);

    const Trial& trial_;
    Plan plan_;
    double timer_ns_;
    double began_ns_;
    double began_cpu_ns_;
    std::mt19937 random_{std::random_device{}()};
    // For each sample.
    std::vector<double> added_;
    std::vector<double> baseline_;
    std::vector<double> floor_;
    std::vector<double> stop_;
    // Of the turns that always do the same work: the baseline's and the floor's.
    double steady_ns_ = 0;
    double excess_ns_ = 0;
};

}  // namespace tare::harness
