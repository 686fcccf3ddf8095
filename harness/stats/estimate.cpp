#include "harness/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <stdexcept>

#include <boost/math/distributions/students_t.hpp>

namespace tare::harness {
namespace {

double mean(std::span<const double> values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Sorts `samples` and returns what is left after `cut` are cut from each end.
std::span<const double> middle(std::vector<double>& samples, std::size_t cut) {
    if (samples.empty()) {
        throw std::invalid_argument{"an estimate needs at least one sample"};
    }
    std::ranges::sort(samples);
    return std::span{samples}.subspan(cut, samples.size() - 2 * cut);
}

}  // namespace

double median(std::vector<double> samples) {
    return mean(middle(samples, (samples.size() - 1) / 2));
}

double trimmed_mean(std::vector<double> samples) {
    return mean(middle(samples, samples.size() / 5));
}

Uncertain uncertain_trimmed_mean(std::vector<double> samples) {
    // To trim fewer than this would leave too little to know their spread by.
    constexpr std::size_t least_to_trim = 8;
    const std::span<const double> kept =
        middle(samples, samples.size() < least_to_trim ? 0 : samples.size() / 5);
    const double value = mean(kept);
    if (kept.size() == 1) {
        return {value};
    }

    // The standard error comes from the winsorised samples, not from the kept ones alone: those
    // would claim a precision that the trimming itself made up.
    std::vector<double> winsorised = samples;
    for (double& sample : winsorised) {
        sample = std::clamp(sample, kept.front(), kept.back());
    }
    const double centre = mean(winsorised);
    double squares = 0;
    for (const double sample : winsorised) {
        squares += (sample - centre) * (sample - centre);
    }
    const auto count = static_cast<double>(kept.size());
    return {value, std::sqrt(squares / (count * (count - 1))), count - 1};
}

Uncertain operator-(const Uncertain& a, const Uncertain& b) {
    const double error = std::hypot(a.error, b.error);
    if (!(error > 0) || !std::isfinite(error)) {
        return {a.value - b.value, error};
    }
    const auto part = [&](const Uncertain& x) { return std::pow(x.error / error, 4) / x.freedom; };
    return {a.value - b.value, error, 1 / (part(a) + part(b))};
}

double reach(const Uncertain& uncertain, double tail) {
    return uncertain.error * quantile(complement(boost::math::students_t{uncertain.freedom}, tail));
}

Estimate estimate_trimmed_mean(std::vector<double> samples) {
    if (samples.size() < 2) {
        throw std::invalid_argument{"an interval needs at least two samples"};
    }
    const Uncertain mean = uncertain_trimmed_mean(std::move(samples));
    const double half = reach(mean, 0.025);
    return {mean.value, mean.value - half, mean.value + half};
}

}  // namespace tare::harness
