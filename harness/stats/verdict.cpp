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

/// Leaves out the pairs that their own errors show to have been disturbed, whatever they found.
std::vector<Uncertain> undisturbed(std::vector<Uncertain> pairs) {
    constexpr std::size_t least_kept = 5;
    constexpr double most_times_usual = 3;
    std::ranges::sort(pairs, {}, &Uncertain::error);
    const double usual = pairs[pairs.size() / 4].error;
    while (pairs.size() > least_kept && usual > 0 &&
           pairs.back().error > most_times_usual * usual) {
        pairs.pop_back();
    }
    return pairs;
}

Uncertain pool_pairs(const std::vector<Uncertain>& differences) {
    // With fewer, their spread could not show whether their own errors are to be believed.
    constexpr std::size_t least_for_own_errors = 8;
    if (differences.size() < least_for_own_errors) {
        return pool_processes(differences);
    }
    const std::vector<Uncertain> kept = undisturbed(differences);
    // On a shared machine, the speed changes between the halves of very many pairs. Where there are
    // plenty, the middle third is therefore more precise than the middle three fifths.
    constexpr std::size_t plenty = 60;
    if (kept.size() < plenty) {
        return pool(kept);
    }
    std::vector<double> values(kept.size());
    std::ranges::transform(kept, values.begin(), &Uncertain::value);
    return uncertain_trimmed_mean(values, values.size() / 3);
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
    return {pool_pairs(differences), base.size()};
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
