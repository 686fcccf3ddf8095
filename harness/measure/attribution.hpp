#pragma once

#include <vector>

#include "harness/runs/counters.hpp"

namespace tare::harness {

/// One time for each of a workload's names, in any one unit.
using SelfTimes = std::vector<double>;

/// Half the sum of the absolute errors in the shares, as a percentage: the part of the profile that
/// is in the wrong rows. A profile with no time at all has all of it wrong.
double misattributed_pct(const SelfTimes& truth, const SelfTimes& profile);

/// What a profiler said of a workload, beside the truth at the same moments.
struct Attribution {
    struct Recording {
        SelfTimes profile;
        /// The wall time of an iteration in it; 0 if it counts however long that took.
        double iteration_ns;
    };

    std::vector<SelfTimes> true_rounds;
    std::vector<Recording> recordings;

    void append(const Attribution& more);
    /// Adds misattributed_pct and truth_error_pct, unless it is empty.
    void add_to(Counters& counters) const;
};

}  // namespace tare::harness
