#include "harness/stats/spread.hpp"

#include <cmath>
#include <limits>

#include <boost/accumulators/accumulators.hpp>
#include <boost/accumulators/statistics/max.hpp>
#include <boost/accumulators/statistics/stats.hpp>
#include <boost/accumulators/statistics/tail_quantile.hpp>
#include <boost/accumulators/statistics/variance.hpp>

namespace tare::harness {

std::size_t samples_needed(double probability) {
    return static_cast<std::size_t>(std::ceil(std::log(0.05) / std::log(probability)));
}

Spread spread_of(std::span<const double> samples) {
    namespace acc = boost::accumulators;
    // A tail that holds every sample makes the quantiles exact; P-square would only estimate them.
    acc::accumulator_set<
        double, acc::stats<acc::tag::tail_quantile<acc::left>, acc::tag::max, acc::tag::variance>>
        set{acc::tag::tail<acc::left>::cache_size = samples.size()};
    for (const double sample : samples) {
        set(sample);
    }
    const auto quantile = [&](double probability) {
        return samples.size() >= samples_needed(probability)
                   ? acc::quantile(set, acc::quantile_probability = probability)
                   : std::numeric_limits<double>::quiet_NaN();
    };
    return {quantile(0.5), quantile(0.99), quantile(0.999), acc::max(set),
            std::sqrt(acc::variance(set))};
}

}  // namespace tare::harness
