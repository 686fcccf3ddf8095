#include "harness/measure/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

double sum_of(const SelfTimes& times) { return std::reduce(times.begin(), times.end()); }

/// Leaves out short recordings that took half as long again as most. One interruption lands in one
/// range, and would weigh far more in them than in a real run.
SelfTimes whole_profile(const std::vector<Attribution::Recording>& recordings) {
    std::vector<double> lengths(recordings.size());
    std::ranges::transform(recordings, lengths.begin(), &Attribution::Recording::iteration_ns);
    const double longest_ns = 1.5 * median(lengths);
    SelfTimes whole(recordings.front().profile.size());
    for (const auto& [profile, iteration_ns] : recordings) {
        if (iteration_ns <= longest_ns || longest_ns == 0) {
            std::ranges::transform(whole, profile, whole.begin(), std::plus{});
        }
    }
    return whole;
}

}  // namespace

double misattributed_pct(const SelfTimes& truth, const SelfTimes& profile) {
    const double true_total = sum_of(truth);
    const double total = sum_of(profile);
    double errors = 0;
    for (std::size_t name = 0; name < truth.size(); ++name) {
        errors += std::abs(profile[name] / total - truth[name] / true_total);
    }
    return total > 0 ? 100 * errors / 2 : 100;
}

void Attribution::append(const Attribution& more) {
    true_rounds.insert(true_rounds.end(), more.true_rounds.begin(), more.true_rounds.end());
    recordings.insert(recordings.end(), more.recordings.begin(), more.recordings.end());
}

void Attribution::add_to(Counters& counters) const {
    if (recordings.empty() || true_rounds.empty()) {
        return;
    }
    SelfTimes truth;
    double half_widths = 0;
    for (std::size_t name = 0; name < true_rounds.front().size(); ++name) {
        std::vector<double> times(true_rounds.size());
        std::ranges::transform(true_rounds, times.begin(),
                               [&](const SelfTimes& round) { return round[name]; });
        const Uncertain time = uncertain_trimmed_mean(std::move(times));
        truth.push_back(std::max(0.0, time.value));
        half_widths += half_width(time, tail_of_95);
    }
    counters[counter::misattributed_pct] = misattributed_pct(truth, whole_profile(recordings));
    // As if every name were at the end of its 95% interval.
    counters[counter::truth_error_pct] = 100 * half_widths / 2 / sum_of(truth);
}

}  // namespace tare::harness
