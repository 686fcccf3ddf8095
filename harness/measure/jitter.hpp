#pragma once

#include <vector>

#include "harness/measure/trial.hpp"
#include "harness/stats/spread.hpp"

namespace tare::harness {

/// The times of single iterations, gathered over several recordings so that the rows of a table can
/// take turns. Each time includes one read of the timer.
class IterationTimes {
public:
    /// Makes a short recording that warms the subject up, and then one of `iterations`.
    void add_recording(const Trial& trial, const Plan& plan, std::size_t iterations);

    [[nodiscard]] std::size_t count() const { return times_.size(); }
    /// Needs one recording.
    [[nodiscard]] Spread spread() const { return spread_of(times_); }

private:
    std::vector<double> times_;
    /// How many more blocks the recordings have taken than they have filled.
    double spare_blocks_ = 0;
};

}  // namespace tare::harness
