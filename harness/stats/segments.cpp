#include "harness/stats/segments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// Near each value, and few enough that the time stays linear.
std::vector<double> levels_for(std::span<const double> values, double noise) {
    constexpr std::size_t most_levels = 1024;
    for (double step = noise / 4;; step *= 2) {
        std::set<double> occupied;
        for (const double value : values) {
            occupied.insert(std::round(value / step));
        }
        std::set<double> near;
        for (const double place : occupied) {
            for (const double shift : {-2, -1, 0, 1, 2}) {
                near.insert((place + shift) * step);
            }
        }
        if (near.size() <= most_levels) {
            return {near.begin(), near.end()};
        }
    }
}

double mean_near(std::span<const double> values, double centre, double reach) {
    double sum = 0;
    double count = 0;
    for (const double value : values) {
        sum += std::abs(value - centre) <= reach ? value : 0;
        count += std::abs(value - centre) <= reach ? 1 : 0;
    }
    return count > 0 ? sum / count : centre;
}

/// Cuts each peak down to the height that it keeps for four values.
std::vector<double> without_peaks(std::span<const double> values) {
    const std::size_t width = std::min<std::size_t>(4, values.size());
    std::vector<double> cut(values.size(), -std::numeric_limits<double>::infinity());
    for (std::size_t first = 0; width > 0 && first + width <= values.size(); ++first) {
        const double kept = std::ranges::min(values.subspan(first, width));
        for (double& each : std::span{cut}.subspan(first, width)) {
            each = std::max(each, kept);
        }
    }
    return cut;
}

}  // namespace

std::vector<double> lasting_part(std::span<const double> values) {
    std::vector<double> lasting{values.begin(), values.end()};
    for (int side = 0; side < 2; ++side) {
        lasting = without_peaks(lasting);
        std::ranges::transform(lasting, lasting.begin(), std::negate{});
    }
    return lasting;
}

double noise_of(std::span<const double> values) {
    if (values.size() < 2) {
        return 0;
    }
    std::vector<double> squares(values.size() - 1);
    std::ranges::transform(values.subspan(1), values, squares.begin(), std::minus{});
    const double slope = median(squares);
    for (double& each : squares) {
        each = (each - slope) * (each - slope);
    }
    // The median finds the scale, and the mean of what it does not rule out is more precise.
    constexpr double median_of_chi_squared = 0.455;
    const double most = 3.5 * 3.5 * median(squares) / median_of_chi_squared;
    return std::sqrt(mean_near(squares, 0, most)) / std::numbers::sqrt2;
}

std::vector<Segment> find_segments(std::span<const double> values, double noise, double penalty) {
    const std::vector<double> levels = levels_for(values, noise);
    const std::vector<double> lasting = lasting_part(values);
    // For each level, the cheapest account so far that ends on it, and where that segment began.
    std::vector<double> costs(levels.size());
    std::vector<std::size_t> began(levels.size());
    std::vector<Segment> best_last(values.size());
    double least = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
        for (std::size_t level = 0; level < levels.size(); ++level) {
            if (costs[level] >= least + penalty) {
                costs[level] = least + penalty;
                began[level] = at;
            }
            const double off = std::abs(values[at] - levels[level]) / noise;
            const double near = std::min(off, outlier_deviations);
            const double far =
                std::max(0.0, std::min(off, std::abs(lasting[at] - levels[level]) / noise) -
                                  outlier_deviations);
            costs[level] += near * near + far * far;
        }
        const auto best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
        least = costs[best];
        best_last[at] = {began[best], at + 1, levels[best]};
    }
    std::vector<Segment> segments;
    for (std::size_t end = values.size(); end > 0; end = segments.back().begin) {
        Segment& segment = segments.emplace_back(best_last[end - 1]);
        segment.level = mean_near(values.subspan(segment.begin, end - segment.begin), segment.level,
                                  outlier_deviations * noise);
    }
    std::ranges::reverse(segments);
    return segments;
}

}  // namespace tare::harness
