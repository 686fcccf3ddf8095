#pragma once

#include <cstddef>
#include <random>

#include "harness/measure/trial.hpp"

namespace tare::harness {

/// How far the means of a sustained run lie above what short samples gave at the same time. Samples
/// from another time would not do: a neighbour on the core slows some code far more than the floor.
struct SustainedRun {
    double subject_excess_ns;  ///< For an iteration.
    double added_excess_ns;    ///< For a unit of work.
    /// For how long the subject ran.
    double length_ns;
    /// How many bursts it had that were at least half as long as its longest.
    std::size_t bursts;
    /// It stalled more than once, each time for far longer than a slow spell of the machine
    /// explains.
    bool has_stalls = false;
};

/// Runs the subject for `length_ns`, and leaves out nothing for being slow. It is either ordinary
/// samples back to back or one recording, which also meets what a profiler does only after so many
/// ranges, and has samples before and after it. A subject that cannot hold all of that recording's
/// ranges gets samples instead.
SustainedRun run_sustained(const Trial& trial, const Plan& plan, double length_ns,
                           bool is_one_recording, std::mt19937& random);

}  // namespace tare::harness
