#include "harness/history/drift_starts.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace tare::harness {
namespace {

/// How many samples the finding's line has before `night`.
std::size_t samples_before(const Finding& finding, std::size_t night) {
    const std::vector<NightValue>& samples = finding.line->samples;
    return static_cast<std::size_t>(
        std::ranges::lower_bound(samples, night, {}, &NightValue::night) - samples.begin());
}

bool has_level_before(const Finding& finding, std::size_t night) {
    constexpr std::size_t nights_of_level = 3;
    return samples_before(finding, night) >= nights_of_level;
}

/// The median by `start_weight`, among the drifts whose lines were there before the earliest start.
const Finding& best_witness(std::span<const Finding*> drifts) {
    std::ranges::stable_sort(drifts, {}, [](const Finding* each) { return each->nights.first; });
    const auto weight_of = [&](const Finding* each) {
        return has_level_before(*each, drifts.front()->nights.first) ? each->start_weight : 0;
    };
    double left = 0;
    for (const Finding* each : drifts) {
        left += weight_of(each) / 2;
    }
    for (const Finding* each : drifts) {
        left -= weight_of(each);
        if (left <= 0) {
            return *each;
        }
    }
    return *drifts.back();
}

bool is_part_of(const Finding& part, const Finding& drift) {
    if (!drift.is_drift() || part.standing == Standing::unstable || part.line == drift.line ||
        (part.rise > 0) != (drift.rise > 0) || part.nights.first > drift.nights.last ||
        part.nights.last < drift.nights.first) {
        return false;
    }
    // A line that shows all of the change as one step has the sharper view of it.
    return part.is_drift() || !has_level_before(part, drift.nights.first) ||
           std::abs(part.rise) < 0.75 * std::abs(drift.rise);
}

}  // namespace

void move_drift(Finding& finding, std::size_t night) {
    const std::size_t earlier = samples_before(finding, night);
    const std::size_t last_good = earlier > 0 ? finding.line->samples[earlier - 1].night
                                              : std::min(finding.nights.last_good, night - 1);
    finding.nights = {last_good, night, std::max(finding.nights.last, night + 1)};
}

void date_drifts_across_machines(std::span<Finding> of_series) {
    const std::vector<Finding> seen{of_series.begin(), of_series.end()};
    for (std::size_t index = 0; index < seen.size(); ++index) {
        std::vector<const Finding*> drifts;
        for (const Finding& other : seen) {
            if (&other == &seen[index] ? other.is_drift() : is_part_of(seen[index], other)) {
                drifts.push_back(&other);
            }
        }
        if (!drifts.empty()) {
            const Finding& witness = best_witness(drifts);
            Finding& finding = of_series[index];
            finding.nights.last_good = witness.nights.last_good;
            finding.possible = witness.possible;
            move_drift(finding, witness.nights.first);
        }
    }
}

std::size_t agree_on_start(std::span<Finding> drifts) {
    std::vector<const Finding*> all(drifts.size());
    std::ranges::transform(drifts, all.begin(), [](const Finding& each) { return &each; });
    const std::size_t night = best_witness(all).nights.first;
    for (Finding& finding : drifts) {
        move_drift(finding, night);
    }
    return night;
}

}  // namespace tare::harness
