#pragma once

#include <functional>

#include "harness/measure/sustained_run.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// What the short samples of a row found.
struct ShortFigure {
    /// The figure of a sustained run that it stands for.
    double SustainedRun::* figure;
    double value_ns;
    /// It is for a machine of this speed.
    double floor_ns;
    double tolerance_ns;
};

/// What its sustained runs add to that.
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

Bursts search_for_bursts(const ShortFigure& known, const SustainedEffort& effort,
                         const RunSustained& run);

}  // namespace tare::harness
