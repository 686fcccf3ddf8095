#include "harness/stats/bursts.hpp"

#include <cmath>

namespace tare::harness {

Uncertain mean_excess(std::span<const Excess> runs) {
    if (runs.size() == 1) {
        constexpr double assumed_freedom = 30;
        return {runs.front().value, std::abs(runs.front().value), assumed_freedom};
    }
    double weights = 0;
    double sum = 0;
    for (const Excess& run : runs) {
        weights += run.length * run.length;
        sum += run.length * run.length * run.value;
    }
    const double mean = sum / weights;
    double squares = 0;
    for (const Excess& run : runs) {
        squares += std::pow(run.length * (run.value - mean), 2);
    }
    const auto freedom = static_cast<double>(runs.size() - 1);
    return {mean, std::sqrt(squares / freedom / weights), freedom};
}

bool is_shown_beyond(const Uncertain& excess, double tolerance) {
    return excess.value > tolerance && excess.value > half_width(excess, tail_of_95);
}

double burst_tolerance_ns(double overhead_ns, double baseline_ns, double floor_ns) {
    return 0.1 * std::abs(overhead_ns) + 0.02 * baseline_ns + 0.05 * floor_ns;
}

}  // namespace tare::harness
