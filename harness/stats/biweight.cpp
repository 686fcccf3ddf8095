#include "harness/stats/biweight.hpp"

#include <algorithm>
#include <cmath>

namespace tare::harness {

std::optional<Uncertain> biweight_centre(const std::vector<double>& samples) {
    double centre = median(samples);
    std::vector<double> distances(samples.size());
    std::ranges::transform(samples, distances.begin(),
                           [&](double sample) { return std::abs(sample - centre); });
    // A sample that is further off has no weight.
    const double reach = 6 * median(std::move(distances));
    if (reach <= 0) {
        return std::nullopt;
    }
    double squares = 0;
    double slope = 0;
    double within_reach = 0;
    for (int step = 0; step < 10; ++step) {
        double weights = 0;
        double pull = 0;
        squares = slope = within_reach = 0;
        for (const double sample : samples) {
            const double offset = (sample - centre) / reach;
            const double nearness = std::max(0.0, 1 - offset * offset);
            weights += nearness * nearness;
            pull += offset * nearness * nearness;
            squares += std::pow(offset * nearness * nearness, 2);
            slope += nearness * (1 - 5 * offset * offset);
            within_reach += nearness > 0 ? 1 : 0;
        }
        centre += reach * pull / weights;
    }
    // The error and its degrees of freedom are Mosteller and Tukey's.
    return slope > 2
               ? std::optional{Uncertain{centre, reach * std::sqrt(squares / (slope * (slope - 1))),
                                         0.7 * (within_reach - 1)}}
               : std::nullopt;
}

}  // namespace tare::harness
