#include "harness/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <stdexcept>
#include <utility>

#include <boost/math/distributions/students_t.hpp>

namespace tare::harness {
namespace {

double mean(std::span<const double> values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

void require_samples(const std::vector<double>& samples) {
    if (samples.empty()) {
        throw std::invalid_argument{"an estimate needs at least one sample"};
    }
}

/// Sorts `samples` and returns what is left after `cut` are cut from each end.
std::span<const double> middle(std::vector<double>& samples, std::size_t cut) {
    require_samples(samples);
    std::ranges::sort(samples);
    return std::span{samples}.subspan(cut, samples.size() - 2 * cut);
}

std::size_t cut_for(std::size_t samples) {
    // To trim fewer than this would leave too little to know their spread by.
    constexpr std::size_t least_to_trim = 8;
    return samples < least_to_trim ? 0 : samples / 5;
}

}  // namespace

double median(std::vector<double> samples) {
    require_samples(samples);
    const auto upper = samples.begin() + std::ssize(samples) / 2;
    std::ranges::nth_element(samples, upper);
    return samples.size() % 2 == 1 ? *upper
                                   : (*std::max_element(samples.begin(), upper) + *upper) / 2;
}

double trimmed_mean(std::vector<double> samples) {
    return mean(middle(samples, samples.size() / 5));
}

Uncertain uncertain_trimmed_mean(std::vector<double> samples) {
    const std::size_t cut = cut_for(samples.size());
    return uncertain_trimmed_mean(std::move(samples), cut);
}

Uncertain uncertain_trimmed_mean(std::vector<double> samples, std::size_t cut) {
    const std::span<const double> kept = middle(samples, cut);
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

double freedom_of(std::size_t samples) {
    return std::max(1.0, static_cast<double>(samples - 2 * cut_for(samples)) - 1);
}

Uncertain operator-(const Uncertain& a, const Uncertain& b) {
    const double error = std::hypot(a.error, b.error);
    if (!(error > 0) || !std::isfinite(error)) {
        return {a.value - b.value, error};
    }
    const auto part = [&](const Uncertain& x) { return std::pow(x.error / error, 4) / x.freedom; };
    return {a.value - b.value, error, 1 / (part(a) + part(b))};
}

double half_width(const Uncertain& uncertain, double tail) {
    // Without long doubles, which no interval needs, it is quicker both to compile and to run.
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const boost::math::students_t_distribution<double, Policy> distribution{uncertain.freedom};
    return uncertain.error * quantile(complement(distribution, tail));
}

Uncertain pool(const std::vector<Uncertain>& parts) {
    if (parts.size() == 1) {
        return parts.front();
    }
    std::vector<double> values;
    std::vector<double> variances;
    std::vector<double> freedoms;
    for (const Uncertain& part : parts) {
        values.push_back(part.value);
        variances.push_back(part.error * part.error);
        freedoms.push_back(part.freedom);
    }
    return pool(uncertain_trimmed_mean(values),
                {0, std::sqrt(trimmed_mean(variances)), trimmed_mean(freedoms)},
                static_cast<double>(parts.size()));
}

Uncertain pool(const Uncertain& mean, const Uncertain& typical, double parts) {
    const Uncertain within{0, typical.error / std::sqrt(parts), typical.freedom * parts};
    if (!(within.error > 0)) {
        return mean;
    }
    // Only the spread that the parts' own errors do not explain rests on their small number.
    const double excess = std::max(0.0, mean.error * mean.error - within.error * within.error);
    return Uncertain{mean.value, std::sqrt(excess), mean.freedom} - within;
}

}  // namespace tare::harness
