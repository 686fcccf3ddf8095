#pragma once

#include <functional>
#include <random>

#include "harness/measure/attribution.hpp"
#include "harness/measure/trial.hpp"
#include "harness/runs/counters.hpp"

namespace tare::harness {

/// What a row measured in one round.
struct Sample {
    /// One instrumented iteration.
    double time_ns;
    /// With `ranges`, and `baseline_ns` if there is a baseline.
    Counters counters;
    double iterations = 1;
    /// The measuring thread's CPU time over `time_ns`.
    double cpu_share = 1;
    /// The share of its turns' time that the machine gave to other programs. No figure includes it.
    double lost_share = 0;
    /// If its row is scored for accuracy. Only all of the row's samples together give a figure.
    Attribution attribution{};
};

/// Makes one recording, during which the subject, the baseline and the floor take short turns in
/// random order. The subject's first turn only warms it up. Refills are timed apart, and the last
/// block is charged only for the share of it that was used, as it would be in a long recording.
Sample take_sample(const Trial& trial, const Plan& plan, std::mt19937& random);

/// The same, taken again if the machine interrupted it, since the caches are then cold. Of three
/// samples that were all interrupted, it returns the best.
Sample take_undisturbed_sample(const Trial& trial, const Plan& plan, std::mt19937& random);

/// Runs some work, and returns how long it took.
using Timed = std::function<double(const std::function<void()>& work)>;

/// One sample of work that cannot be cut into turns. `pass` runs that work through its argument.
Sample take_pass(const std::function<Sample(const Timed&)>& pass);

}  // namespace tare::harness
