#pragma once

#include <array>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// One process's figure for a benchmark, and the probes that ran beside it.
struct ProbedFigure {
    /// In logarithms, and more is worse.
    double judged;
    std::vector<double> probes_ns;
};

/// How a benchmark follows the machine's speed, as its short pairs show. Code that waits, for
/// memory or for anything else, slows less than the probe does.
class SpeedModel {
public:
    /// Figures with the same index are a pair. `cpu_share` is assumed to follow the probe, as far
    /// as the machine's speed varied too little to show otherwise.
    SpeedModel(const std::array<std::vector<ProbedFigure>, 2>& sides, double cpu_share);

    /// What the figure would have been at the speed that the short pairs usually met.
    [[nodiscard]] double at_usual_speed(const ProbedFigure& figure) const;

    /// By what share the machine moved both halves of a pair, beyond what their probes showed.
    [[nodiscard]] double unexplained_share() const { return unexplained_share_; }

private:
    double usual_log_probe_ = 0;
    /// The logarithm of the benchmark's slowdown over that of the probe's.
    double response_ = 0;
    double unexplained_share_ = 0;
};

}  // namespace tare::harness
