#pragma once

#include <vector>

#include "harness/measure/trial.hpp"
#include "harness/stats/spread.hpp"

namespace tare::harness {

/// One of the rounds in which the rows of a table time their single iterations.
struct JitterRound {
    std::size_t number;  ///< From 1 to `rounds`.
    std::size_t rounds;
    std::size_t iterations;  ///< What each round adds to a row.
};

/// The times of single iterations, gathered over several recordings so that the rows of a table can
/// take turns. Each time includes one read of the timer.
class IterationTimes {
public:
    /// Makes a short recording that warms the subject up, and then one of `iterations`.
    void add_recording(const Trial& trial, const Plan& plan, std::size_t iterations);

    /// Whether another recording is due in this round. A row's iterations, and the 5 s that they
    /// may take, are both spread evenly over the rounds. A row that a stall has set back catches
    /// up.
    [[nodiscard]] bool is_due(const JitterRound& round) const;

    [[nodiscard]] std::size_t count() const { return times_.size(); }
    /// Needs one recording.
    [[nodiscard]] Spread spread() const { return spread_of(times_); }

private:
    std::vector<double> times_;
    std::size_t iterations_ = 0;  ///< Those that `times_` leaves out too.
    double spent_ns_ = 0;
    /// How many more blocks the recordings have taken than they have filled.
    double spare_blocks_ = 0;
};

}  // namespace tare::harness
