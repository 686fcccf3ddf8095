#pragma once

#include <cstddef>
#include <random>

#include "harness/measure/trial.hpp"

namespace tare::harness {

/// The means of a sustained run.
struct SustainedRun {
    double subject_ns;  ///< For an iteration.
    double added_ns;    ///< For a unit of work.
    double floor_ns;
    /// For how long the subject ran.
    double length_ns;
    /// How many bursts it had that were at least half as long as its longest.
    std::size_t bursts;
};

/// Runs the subject for `length_ns`, and leaves out nothing for being slow. It is either ordinary
/// samples back to back or one recording, which also meets what a profiler does only after so many
/// ranges. A subject that cannot hold all of that recording's ranges gets samples instead.
SustainedRun run_sustained(const Trial& trial, const Plan& plan, double length_ns,
                           bool is_one_recording, std::mt19937& random);

}  // namespace tare::harness
