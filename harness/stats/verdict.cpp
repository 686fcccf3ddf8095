#include "harness/stats/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tare::harness {
namespace {

/// The margin enters as a second, independent error that alone would reach exactly that far.
double reach_with_margin(const Uncertain& difference, double tail, double margin) {
    if (!std::isfinite(margin)) {
        return margin;
    }
    constexpr double known_exactly = 1e9;
    const double error = std::log1p(margin) / reach({0, 1, known_exactly}, tail);
    return reach(difference - Uncertain{0, error, known_exactly}, tail);
}

}  // namespace

double log_with_knee(double value, double knee) {
    return value >= knee ? std::log(value) : std::log(knee) + (value - knee) / knee;
}

double exp_with_knee(double logarithm, double knee) {
    const double at_knee = std::log(knee);
    return logarithm >= at_knee ? std::exp(logarithm) : knee * (1 + logarithm - at_knee);
}

Uncertain pool(const std::vector<Uncertain>& processes) {
    std::vector<double> values(processes.size());
    std::ranges::transform(processes, values.begin(), &Uncertain::value);
    return processes.size() == 1 ? processes.front() : uncertain_trimmed_mean(values);
}

Evidence weigh(const std::vector<Uncertain>& base, const std::vector<Uncertain>& next,
               bool paired) {
    if (!paired || base.size() != next.size()) {
        return {pool(next) - pool(base), std::min(base.size(), next.size())};
    }
    std::vector<Uncertain> differences(base.size());
    std::ranges::transform(next, base, differences.begin(), std::minus{});
    return {pool(differences), base.size()};
}

Change judge_change(const Evidence& evidence, std::size_t rows, double threshold, double margin) {
    const Uncertain& difference = evidence.difference;
    const double tail = false_alarm_rate / static_cast<double>(std::max<std::size_t>(rows, 1));
    double half =
        evidence.processes > 1 ? reach(difference, tail) : std::numeric_limits<double>::infinity();
    Change change;
    const double assumed = reach_with_margin(difference, tail, margin);
    change.has_margin = assumed < half && margin > 0;
    half = std::min(half, assumed);
    const double value = difference.value;
    const Estimate share{std::expm1(value), std::expm1(value - half), std::expm1(value + half)};
    change.share = share;
    change.detectable = std::max(threshold, std::expm1(half));
    if (share.low > 0 && share.value > threshold) {
        change.verdict = Verdict::slower;
    } else if (share.high < 0 && share.value < -threshold) {
        change.verdict = Verdict::faster;
    } else if (share.low >= -threshold && share.high <= threshold) {
        change.verdict = Verdict::same;
    }
    return change;
}

}  // namespace tare::harness
