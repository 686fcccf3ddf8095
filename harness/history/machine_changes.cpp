#include "harness/history/machine_changes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/stats/segments.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

/// Another program's row has no baseline of its own, but may be one.
bool is_control_row(const Series& series) {
    return series.metric.paired == nullptr &&
           ('/' + series.benchmark + '/').find(fmt::format("/{}/", baseline_variant)) !=
               std::string::npos;
}

std::string percent(double logarithm) {
    return fmt::format("{:+.0f}%", 100 * std::expm1(logarithm));
}

std::string return_of(const Excursion& excursion) {
    return fmt::format("came back after {} nights", excursion.end() - excursion.begin());
}

double median_or(const std::vector<double>& values, double otherwise) {
    return values.empty() ? otherwise : median(values);
}

/// How many nights a move may last and still be taken for one more spell of the machine. 0 unless
/// the machine has had two spells of about that size.
std::size_t patience_for(const Move& move, const std::vector<Excursion>& excursions) {
    std::size_t nights = 14;
    int spells = 0;
    for (const Excursion& other : excursions) {
        const double ratio = std::abs(other.moves.front().size / move.size);
        if (other.came_back() && ratio > 0.5 && ratio < 2) {
            nights = std::max(nights, other.end() - other.begin());
            ++spells;
        }
    }
    return spells >= 2 ? nights : 0;
}

}  // namespace

bool Boundary::explains(double rise) const {
    const double step = rise + common;
    return (step >= low - tolerance && step <= high + tolerance) ||
           std::abs(step - unmoved) <= tolerance;
}

Cohort::Cohort(std::span<const Member> members, double least) {
    std::vector<bool> has_night;
    for (const Member& member : members) {
        has_night.resize(std::max(has_night.size(), member.line->samples.back().night + 1));
        for (const NightValue& sample : member.line->samples) {
            has_night[sample.night] = true;
        }
    }
    for (std::size_t night = 0; night < has_night.size(); ++night) {
        if (has_night[night]) {
            nights_.push_back(night);
        }
    }

    if (const std::vector<Track> controls = gather_controls(members); !controls.empty()) {
        judge_by_controls(
            find_excursions(find_moves(controls, nights_.size(), 1, least), nights_.size()));
    } else {
        constexpr std::size_t least_for_most = 3;
        std::vector<Track> times;
        for (const Member& member : members) {
            if (member.series->metric.kind == Metric::Kind::time) {
                times.push_back(track_of(member));
            }
        }
        judge_by_return(find_excursions(find_moves(times, nights_.size(), least_for_most, least),
                                        nights_.size()));
    }
    is_away_.resize(nights_.size());
    for (const auto& [excursion, is_machine, evidence] : changes_) {
        for (std::size_t night = excursion.begin(); night < excursion.end(); ++night) {
            is_away_[night] = true;
        }
    }
}

Track Cohort::track_of(const Member& member) const {
    Track track;
    std::size_t night = 0;
    for (const NightValue& sample : member.line->samples) {
        while (nights_[night] < sample.night) {
            ++night;
        }
        track.nights.push_back(night);
        track.values.push_back(log_with_knee(sample.value.value, member.series->metric.knee));
    }
    return track;
}

std::vector<Track> Cohort::gather_controls(std::span<const Member> members) {
    std::vector<Track> both;
    for (const Member& member : members) {
        if (is_control_row(*member.series)) {
            both.push_back(baselines_.emplace_back(track_of(member)));
        } else if (member.series->is_over_floor) {
            const std::vector<NightValue>& samples = member.line->samples;
            Track& floor = floors_.emplace_back(track_of(member));
            std::ranges::transform(samples, floor.values.begin(),
                                   [](const NightValue& each) { return std::log(each.floor_ns); });
            // On `empty` the baseline is next to nothing.
            if (std::ranges::all_of(samples, [](const NightValue& each) {
                    return each.baseline_ns > each.floor_ns / 4;
                })) {
                Track& baseline = baselines_.emplace_back(floor);
                std::ranges::transform(
                    samples, baseline.values.begin(),
                    [](const NightValue& each) { return std::log(each.baseline_ns); });
                std::ranges::transform(floor.values, baseline.values,
                                       both.emplace_back(floor).values.begin(),
                                       [](double a, double b) { return (a + b) / 2; });
            }
        }
    }
    return both.empty() ? floors_ : both;
}

std::pair<double, double> Cohort::controls_at(const Move& move) const {
    return {median_or(responses_to(move, floors_), move.size),
            median_or(responses_to(move, baselines_), move.size)};
}

void Cohort::judge_by_controls(std::vector<Excursion> excursions) {
    for (Excursion& excursion : excursions) {
        const auto [floor, baseline] = controls_at(excursion.moves.front());
        const std::string of_floor = "The floor moved by " + percent(floor);
        const std::string moved =
            baselines_.empty() ? of_floor
            : floors_.empty()
                ? fmt::format("{} moved by {}", baseline_variant, percent(baseline))
                : fmt::format("{} and {} by {}", of_floor, baseline_variant, percent(baseline));
        const bool floor_agrees = !floors_.empty() && std::abs(floor) > std::abs(baseline) / 4;
        const char* const doubt =
            floor_agrees ? "No commit to the profiler can do that."
                         : "No commit to the profiler can do that, but the history cannot tell the "
                           "machine from a commit to the workloads or to the build.";
        std::string evidence = excursion.came_back()
                                   ? fmt::format("{}, and {}.", moved, return_of(excursion))
                                   : fmt::format("{}, and stayed there. {}", moved, doubt);
        changes_.push_back({std::move(excursion), true, std::move(evidence)});
    }
}

void Cohort::judge_by_return(const std::vector<Excursion>& excursions) {
    // From the newest, because one spell may lead straight into another.
    std::size_t horizon = nights_.size();
    for (auto excursion = excursions.rbegin(); excursion != excursions.rend(); ++excursion) {
        const std::size_t patience = patience_for(excursion->moves.front(), excursions);
        CommonChange change{
            *excursion, true,
            "Most series moved together, by " + percent(excursion->moves.front().size)};
        if (excursion->came_back()) {
            change.evidence += fmt::format(", and {}.", return_of(*excursion));
        } else if (excursion->begin() <= patience) {
            change.evidence +=
                ". This machine has such spells, and the history may have begun in one. It cannot "
                "tell that from a commit.";
        } else if (horizon - excursion->begin() <= patience) {
            horizon = excursion->begin();
            change.evidence += fmt::format(
                ". This machine has such spells, so the history cannot tell yet whether a commit "
                "did it. It counts as one if it outlasts {} nights.",
                patience);
        } else {
            change.is_machine = false;
            change.evidence += fmt::format(
                ", and have not come back. With no {} row, the history cannot tell a commit from a "
                "change of the machine.",
                baseline_variant);
        }
        changes_.push_back(std::move(change));
    }
    std::ranges::reverse(changes_);
}

Boundary Cohort::boundary_at(const Move& move, const Series& series,
                             std::span<const Track> tracks) const {
    constexpr double deviations_of_median_distance = 1.48;
    std::vector<double> steps = responses_to(move, tracks);
    const double typical = median_or(steps, 0);
    Boundary boundary{move.night, false, typical, typical, typical, 0, 0};

    // The controls say how much the machine can have done. Any more is a commit's.
    const bool has_controls = !floors_.empty() || !baselines_.empty();
    if (has_controls && (series.is_over_floor || series.metric.paired == nullptr)) {
        const auto [floor, baseline] = controls_at(move);
        boundary.unmoved = series.is_over_floor ? -floor : 0;
        boundary.low = std::min(floor, baseline) + boundary.unmoved;
        boundary.high = std::max(floor, baseline) + boundary.unmoved;
        boundary.common = std::clamp(typical, boundary.low, boundary.high);
    }
    // No machine slows all code alike.
    for (double& step : steps) {
        step = std::abs(step - typical);
    }
    const double spread = steps.size() > 2 ? deviations_of_median_distance * median(steps) : 0;
    boundary.tolerance = std::max(outlier_deviations * spread, std::abs(move.size) / 5);
    return boundary;
}

std::vector<Boundary> Cohort::boundaries_for(const Series& series,
                                             std::span<const Track> tracks) const {
    std::vector<Boundary> boundaries;
    for (const auto& [excursion, is_machine, evidence] : changes_) {
        if (!is_machine) {
            continue;
        }
        double away = 0;
        for (const Move& move : excursion.moves) {
            Boundary& boundary = boundaries.emplace_back(boundary_at(move, series, tracks));
            boundary.came_back = excursion.came_back();
            // Exactly back, so that what a commit did meanwhile is left.
            if (excursion.came_back() && move.night == excursion.end()) {
                boundary.common = -away;
            }
            away += boundary.common;
        }
    }
    std::ranges::sort(boundaries, {}, &Boundary::night);
    return boundaries;
}

}  // namespace tare::harness
