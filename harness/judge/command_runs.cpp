#include "harness/judge/command_runs.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/stats/biweight.hpp"

namespace tare::harness {
namespace {

/// Fewer pairs are only averaged.
constexpr std::size_t least_to_sift = 8;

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

Evidence weigh_typical_runs(const std::vector<Reading>& base, const std::vector<Reading>& next) {
    Evidence evidence = weigh(judged_of(base), judged_of(next), true);
    if (base.size() == next.size() && base.size() >= least_to_sift) {
        std::vector<double> changes(base.size());
        std::ranges::transform(base, next, changes.begin(), [](const auto& old, const auto& now) {
            return now.judged.value - old.judged.value;
        });
        evidence.difference = biweight_centre(changes).value_or(evidence.difference);
    }
    return evidence;
}

bool wants_more_runs(const Metric& metric, const Row& base, const Row& next) {
    constexpr double widest_interval = 0.015;
    const std::optional<SustainedEvidence> means = weigh_all_runs(metric, base, next);
    const Evidence typical =
        weigh_typical_runs(read_metric(metric, base), read_metric(metric, next));
    return (means && means->disagreement > 1) ||
           half_width(typical.difference, false_alarm_rate) > widest_interval;
}

std::optional<SustainedEvidence> weigh_all_runs(const Metric& metric, const Row& base,
                                                const Row& next) {
    const std::vector<Reading> before = read_metric(metric, base);
    const std::vector<Reading> after = read_metric(metric, next);
    if (before.size() != after.size() || before.size() < least_to_sift) {
        return std::nullopt;
    }
    const double typical_ratio = std::exp(weigh_typical_runs(before, after).difference.value);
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
    // Small, since a hint brings a second look, and the typical pair has had its false alarms.
    constexpr double tail_of_proof = false_alarm_rate / 4;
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
        .is_shown = size > std::max(tolerance, half_width(excess, tail_of_proof)),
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
