#include "harness/stats/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tare::harness {
namespace {

/// The margin enters as a second, independent error that alone would reach exactly that far.
double half_width_with_margin(const Uncertain& difference, double tail, double margin) {
    if (!std::isfinite(margin)) {
        return margin;
    }
    constexpr double known_exactly = 1e9;
    const double error = std::log1p(margin) / half_width({0, 1, known_exactly}, tail);
    return half_width(difference - Uncertain{0, error, known_exactly}, tail);
}

}  // namespace

double log_with_knee(double value, double knee) {
    return value >= knee ? std::log(value) : std::log(knee) + (value - knee) / knee;
}

double exp_with_knee(double logarithm, double knee) {
    const double at_knee = std::log(knee);
    return logarithm >= at_knee ? std::exp(logarithm) : knee * (1 + logarithm - at_knee);
}

Uncertain pool_processes(std::vector<Uncertain> processes) {
    for (Uncertain& process : processes) {
        process.error = processes.size() > 1 ? 0 : process.error;
    }
    return pool(processes);
}

Evidence weigh(const std::vector<Uncertain>& base, const std::vector<Uncertain>& next,
               bool paired) {
    if (!paired || base.size() != next.size()) {
        return {pool_processes(next) - pool_processes(base), std::min(base.size(), next.size())};
    }
    std::vector<Uncertain> differences(base.size());
    std::ranges::transform(next, base, differences.begin(), std::minus{});
    return {pool_processes(differences), base.size()};
}

Verdict verdict_of(const Estimate& share, double threshold) {
    if (share.low > 0 && share.value > threshold) {
        return Verdict::slower;
    }
    if (share.high < 0 && share.value < -threshold) {
        return Verdict::faster;
    }
    return share.low >= -threshold && share.high <= threshold ? Verdict::same
                                                              : Verdict::inconclusive;
}

Change judge_change(const Evidence& evidence, std::size_t rows, double threshold, double margin) {
    const Uncertain& difference = evidence.difference;
    const double tail = false_alarm_rate / static_cast<double>(std::max<std::size_t>(rows, 1));
    double half = evidence.processes > 1 ? half_width(difference, tail)
                                         : std::numeric_limits<double>::infinity();
    Change change;
    const double assumed = half_width_with_margin(difference, tail, margin);
    change.has_margin = assumed < half && margin > 0;
    half = std::min(half, assumed);
    const double value = difference.value;
    const double below = half + std::max(0.0, evidence.drift);
    const double above = half - std::min(0.0, evidence.drift);
    const Estimate share{std::expm1(value), std::expm1(value - below), std::expm1(value + above)};
    change.share = share;
    change.detectable = std::max(threshold, std::expm1(below));
    change.verdict = verdict_of(share, threshold);
    return change;
}

}  // namespace tare::harness
