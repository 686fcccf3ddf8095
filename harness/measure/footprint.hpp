#pragma once

#include "harness/measure/trial.hpp"

namespace tare::harness {

/// Per unit of work, beyond the baseline's. The first two are NaN if the heap cannot be counted.
struct Footprint {
    double bytes;
    double allocations;
    double faults;  ///< On this thread, outside refills.
};

/// Counts one recording; nothing is timed. Throws std::runtime_error if the subject changes the
/// workload's result.
Footprint measure_footprint(const Trial& trial, const Plan& plan);

}  // namespace tare::harness
