#pragma once

#include <functional>

#include "harness/measure/sustained_run.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// The figure of a row in which bursts are looked for.
struct SoughtExcess {
    double SustainedRun::* figure;
    double tolerance_ns;
};

/// What a row's sustained runs add to its short samples.
struct Bursts {
    Uncertain excess_ns;
    /// The two disagree beyond doubt, so the row's figure must include the excess.
    bool are_shown = false;
    /// Of the shortest run.
    double length_ns = 0;
};

/// Makes a sustained run of at least that length. It need not be one recording.
using RunSustained = std::function<SustainedRun(double length_ns, bool is_one_recording)>;

struct SustainedEffort {
    /// 0 for no run at all.
    double seconds = 0;
    /// Whether more runs follow one that disagrees with the short samples.
    bool follows_up = false;
};

Bursts search_for_bursts(const SoughtExcess& sought, const SustainedEffort& effort,
                         const RunSustained& run);

}  // namespace tare::harness
