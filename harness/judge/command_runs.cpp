#include "harness/judge/command_runs.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::harness {
namespace {

Uncertain untrimmed_mean(const std::vector<Reading>& readings) {
    std::vector<double> values(readings.size());
    std::ranges::transform(readings, values.begin(), &Reading::plain);
    return uncertain_trimmed_mean(std::move(values), 0);
}

}  // namespace

Metric command_metric(const std::string& name) {
    if (!name.empty() && std::ranges::count(command_metrics, name) == 0) {
        throw std::runtime_error{fmt::format("--metric {}: a command has only {}", name,
                                             fmt::join(command_metrics, ", "))};
    }
    return {name.empty() ? command_metrics.front() : name};
}

std::optional<SustainedEvidence> weigh_all_runs(const Metric& metric, const Row& base,
                                                const Row& next) {
    constexpr std::size_t least_pairs = 8;
    const std::vector<Reading> before = read_metric(metric, base);
    const std::vector<Reading> after = read_metric(metric, next);
    if (before.size() != after.size() || before.size() < least_pairs) {
        return std::nullopt;
    }
    const double typical_ratio =
        std::exp(weigh(judged_of(before), judged_of(after), true).difference.value);
    const std::array means{untrimmed_mean(before).value, untrimmed_mean(after).value};
    // What each new run takes beyond the typical change, as a share of what that predicts.
    std::vector<double> excesses(before.size());
    std::ranges::transform(before, after, excesses.begin(), [&](const auto& old, const auto& now) {
        return (now.plain - typical_ratio * old.plain) / (typical_ratio * means[0]);
    });
    const Uncertain excess = uncertain_trimmed_mean(std::move(excesses), 0);
    if (!std::isfinite(excess.value)) {
        return std::nullopt;
    }
    constexpr double least_tolerance = 0.05;
    constexpr double tail_of_a_hint = 0.05;
    const double tolerance = std::max(least_tolerance, half_width(excess, tail_of_a_hint));
    const double size = std::abs(excess.value);
    return SustainedEvidence{
        .figures = means,
        // In logarithms, the excess must stay as many errors away from zero.
        .difference = {std::log(means[1] / means[0]),
                       size > 0 ? excess.error * std::abs(std::log1p(excess.value)) / size : 0,
                       excess.freedom},
        .runs = before.size(),
        .tolerance = tolerance,
        .disagreement = size / tolerance,
        .one_sided = size / tolerance,
        .is_steady = {excess.value > 0, excess.value < 0},
        .is_rough = false,
        .is_shown = size > std::max(tolerance, half_width(excess, false_alarm_rate)),
        .is_dearer = true,
        .steady_share = std::min(1.0, median_plain(before) / means[0])};
}

double longest_gap_among_runs_ns(const Row& row) {
    constexpr double bursts_for_a_hint = 4;
    const std::vector<Reading> runs = read_metric({"real_time"}, row);
    const double mean_ns = untrimmed_mean(runs).value;
    return mean_ns * std::max(1.0, static_cast<double>(runs.size()) / bursts_for_a_hint);
}

Comparison compare_commands(const Sides& sides, const CompareOptions& options) {
    const auto compare_by = [&](const std::string& metric) {
        return compare(sides, {options.threshold, options.noise, metric, false});
    };
    Comparison comparison = compare_by(options.metric);
    if (ComparedRow& row = comparison.rows.front(); row.change) {
        for (const char* const metric : command_metrics) {
            const ComparedRow other = compare_by(metric).rows.front();
            row.usage.push_back({metric, other.base, other.next, other.change});
        }
    }
    return comparison;
}

}  // namespace tare::harness
