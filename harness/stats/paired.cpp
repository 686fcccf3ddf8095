#include "harness/stats/paired.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace tare::harness {
namespace {

/// One row's value in a round, over its mean.
struct Level {
    std::size_t row;
    double ratio;
};

/// Only rows that are well above zero say anything about a round.
std::map<std::size_t, std::vector<Level>> levels_by_round(
    const std::vector<std::vector<Observation>>& rows) {
    constexpr double most_relative_spread = 0.5;
    std::map<std::size_t, std::vector<Level>> levels;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::vector<double> values(rows[row].size());
        std::ranges::transform(rows[row], values.begin(), &Observation::value);
        const Uncertain mean = uncertain_trimmed_mean(values);
        const double spread = mean.error * std::sqrt(static_cast<double>(values.size()));
        for (const auto& [round, value] : rows[row]) {
            if (spread < most_relative_spread * mean.value && value > 0) {
                levels[round].push_back({row, value / mean.value});
            }
        }
    }
    return levels;
}

}  // namespace

std::vector<Uncertain> estimate_paired(const std::vector<std::vector<Observation>>& rows) {
    std::map<std::size_t, std::vector<Level>> levels = levels_by_round(rows);
    std::vector<Uncertain> estimates;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::vector<double> values;
        for (const auto& [round, value] : rows[row]) {
            // The row's own value is left out, or it would explain away its own noise. The 1 keeps
            // a single other row from passing all of its noise on.
            std::vector<double> ratios{1};
            for (const Level& level : levels[round]) {
                if (level.row != row) {
                    ratios.push_back(level.ratio);
                }
            }
            values.push_back(value / median(ratios));
        }
        estimates.push_back(uncertain_trimmed_mean(values));
    }
    return estimates;
}

}  // namespace tare::harness
