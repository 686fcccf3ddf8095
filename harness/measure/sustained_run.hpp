#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "harness/measure/trial.hpp"

namespace tare::harness {

/// A part of a sustained run, a few milliseconds long unless it holds a burst.
struct Stretch {
    double iterations;
    // For one iteration.
    double subject_ns;
    double baseline_ns;
    double units;

    double floor_ns;
};

/// The stretches of ordinary samples, back to back, until the subject has run for `length_ns`.
std::vector<Stretch> run_samples(const Trial& trial, const Plan& plan, double length_ns,
                                 std::mt19937& random);

/// The same from one long recording, which also meets what a profiler does only after so many
/// ranges. A recording that takes too much memory is ended, and another begun. Absent if the
/// subject could not hold all of its ranges.
std::optional<std::vector<Stretch>> run_long_recording(const Trial& trial, const Plan& plan,
                                                       double length_ns, std::mt19937& random);

/// The means of a sustained run.
struct SustainedRun {
    double subject_ns;  ///< For an iteration.
    double added_ns;    ///< For a unit of work.
    double floor_ns;
    /// For how long the subject ran.
    double length_ns;
    /// How many stretches held one of its largest bursts.
    std::size_t bursts;
};

/// No stretch of the subject's is left out for being slow. But a run that holds two and a half
/// periods of a burst would be wrong by a fifth, so only whole periods count, if there are any.
SustainedRun mean_of(std::span<const Stretch> stretches);

}  // namespace tare::harness
