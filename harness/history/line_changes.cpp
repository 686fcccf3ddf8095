#include "harness/history/line_changes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "harness/judge/overhead_change.hpp"
#include "harness/judge/ties.hpp"

namespace tare::harness {
namespace {

double threshold_for(const Metric& metric, double threshold) {
    constexpr double least_in_tail = 0.25;
    return std::log1p(metric.kind == Metric::Kind::tail ? std::max(threshold, least_in_tail)
                                                        : threshold);
}

/// The threshold, or what the layout of two builds can do to an overhead if that is more.
double least_change(const Member& member, double threshold) {
    constexpr std::size_t recent_nights = 9;
    if (!member.series->is_over_floor) {
        return threshold_for(member.series->metric, threshold);
    }
    const std::span samples{member.line->samples};
    std::vector<double> shares;
    for (const NightValue& sample : samples.last(std::min(samples.size(), recent_nights))) {
        const Row row = row_of(sample);
        shares.push_back(layout_allowance_ns(row.counters) /
                         scale_of(row, sample.plain).overhead_ns);
    }
    return std::log1p(std::max(threshold, std::numbers::sqrt2 * median(shares)));
}

void take_out(std::span<const Boundary> boundaries, Track& track) {
    double sum = 0;
    auto next = boundaries.begin();
    for (std::size_t index = 0; index < track.values.size(); ++index) {
        for (; next != boundaries.end() && next->night <= track.nights[index]; ++next) {
            sum += next->common;
        }
        track.values[index] -= sum;
    }
}

/// For each night, how far the typical track was from its own level: a spell too short to be a
/// move, or a runner's ordinary luck. 0 where too few tracks tell.
std::vector<double> common_noise(std::span<const Track> tracks, std::span<const Shifts> found,
                                 std::size_t nights) {
    constexpr std::size_t least_tracks = 8;
    std::vector<std::vector<double>> departures(nights);
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        const std::vector<double> levels = found[index].levels();
        for (std::size_t at = 0; at < levels.size(); ++at) {
            departures[tracks[index].nights[at]].push_back(tracks[index].values[at] - levels[at]);
        }
    }
    std::vector<double> noise(nights);
    std::ranges::transform(departures, noise.begin(), [](std::vector<double>& each) {
        return each.size() >= least_tracks ? median(std::move(each)) : 0;
    });
    return noise;
}

/// Sorts one line's shifts into the machine's and the code's.
class ShiftSorter {
public:
    ShiftSorter(const Member& member, const Track& track, const Cohort& cohort,
                std::span<const Boundary> boundaries)
        : member_{member}, track_{track}, cohort_{cohort}, boundaries_{boundaries} {}

    [[nodiscard]] StepOrigin origin_at(std::size_t first) const {
        if (instructions_around(member_, first, first).differ()) {
            return StepOrigin::code;
        }
        return boundaries_at({first, first, 0, 0}).empty() ? StepOrigin::unknown
                                                           : StepOrigin::machine;
    }

    /// A level that a line had only while the machine was away says little. So between two levels
    /// that it had at home, the shifts at the machine's moves count only by their sum.
    [[nodiscard]] std::vector<Shift> of_code(const Shifts& found, double least) const {
        const std::span<const Shift> shifts = found.shifts;
        std::vector<Shift> kept;
        std::size_t begin = 0;
        for (std::size_t first = 0, end = 1; first < shifts.size(); first = end++) {
            const auto level_end = [&] {
                return end < shifts.size() ? shifts[end].first : track_.values.size();
            };
            while (end < shifts.size() && !is_at_home(shifts[end - 1].last, level_end())) {
                ++end;
            }
            const bool is_closed = is_at_home(begin, shifts[first].first) &&
                                   is_at_home(shifts[end - 1].last, level_end());
            const bool ends_in_sum =
                keep_from(shifts.subspan(first, end - first), is_closed, least, kept);
            // Two large shifts never cancel exactly, so their sum needs evidence of its own.
            if (ends_in_sum) {
                kept.back().is_clear =
                    found.can_show(kept.back().rise(), shifts[first].first - begin,
                                   level_end() - shifts[end - 1].last);
            }
            begin = shifts[end - 1].last;
        }
        std::ranges::sort(kept, {}, &Shift::first);
        drop_brief_departures(kept, least);
        double level = shifts.empty() ? 0 : shifts.front().before;
        for (Shift& shift : kept) {
            shift.after = level + shift.rise();
            shift.before = std::exchange(level, shift.after);
        }
        return kept;
    }

private:
    /// The machine's moves that may be at the same place, unless the instructions changed there.
    [[nodiscard]] std::span<const Boundary> boundaries_at(const Shift& shift) const {
        if (instructions_around(member_, shift.first, shift.last).differ()) {
            return {};
        }
        const std::size_t last = std::max(shift.latest, shift.last);
        const auto from = std::ranges::upper_bound(boundaries_, track_.nights[shift.earliest - 1],
                                                   {}, &Boundary::night);
        return {from, std::ranges::upper_bound(from, boundaries_.end(), track_.nights[last], {},
                                               &Boundary::night)};
    }

    [[nodiscard]] std::size_t nights_at_home(std::size_t begin, std::size_t end) const {
        std::size_t home = 0;
        for (std::size_t index = begin; index < end; ++index) {
            home += cohort_.is_away(track_.nights[index]) ? 0U : 1U;
        }
        return home;
    }

    [[nodiscard]] bool is_at_home(std::size_t begin, std::size_t end) const {
        const std::size_t home = nights_at_home(begin, end);
        return begin + 2 * home > end || home > longest_visit / 2;
    }

    /// A few lucky nights set no standard, so the return from them is no regression. Nor is either
    /// end of a departure that had only a few nights outside a spell of the machine.
    void drop_brief_departures(std::vector<Shift>& shifts, double least) const {
        constexpr std::size_t few_nights = 5;
        const auto undoes = [&](const Shift& first, const Shift& second) {
            return std::abs(first.rise() + second.rise()) <=
                   std::max(least, std::abs(first.rise()) / 4);
        };
        std::vector<Shift> kept;
        for (const Shift& shift : shifts) {
            if (!kept.empty() && undoes(kept.back(), shift) &&
                origin_at(shift.first) != StepOrigin::code) {
                const std::size_t home = nights_at_home(kept.back().first, shift.last);
                const bool was_a_fix =
                    kept.size() > 1 && undoes(kept[kept.size() - 2], kept.back());
                const bool was_luck = kept.back().rise() < 0 && !was_a_fix;
                if (home <= few_nights && (was_luck || home < shift.last - kept.back().first)) {
                    kept.pop_back();
                    continue;
                }
            }
            kept.push_back(shift);
        }
        shifts = std::move(kept);
    }

    /// Returns whether the last shift that it kept is a sum of several.
    bool keep_from(std::span<const Shift> chain, bool is_closed, double least,
                   std::vector<Shift>& kept) const {
        const std::size_t earlier = kept.size();
        std::vector<Shift> summed;
        double sum = 0;
        for (const Shift& shift : chain) {
            const std::span<const Boundary> near = boundaries_at(shift);
            const auto has = [&](auto predicate) { return std::ranges::any_of(near, predicate); };
            const bool is_explained = has([&](const Boundary& boundary) {
                return (!boundary.came_back || !is_closed) && boundary.explains(shift.rise());
            });
            if (!is_explained && is_closed && has(&Boundary::came_back)) {
                summed.push_back(shift);
                sum += shift.rise();
            } else if (!is_explained) {
                kept.push_back(shift);
            }
        }
        if (summed.empty()) {
            return false;
        }
        // The levels within the spell are of few nights, so a small sum is their error.
        if (kept.size() > earlier &&
            std::abs(sum) <= std::max(least, std::abs(kept.back().rise()))) {
            kept.back().after += sum;
            return true;
        }
        Shift& likeliest = kept.emplace_back(
            std::ranges::max(summed, {}, [&](const Shift& each) { return each.rise() * sum; }));
        likeliest.after = likeliest.before + sum;
        likeliest.earliest = summed.front().earliest;
        likeliest.latest = summed.back().latest;
        return true;
    }

    const Member& member_;
    const Track& track_;
    const Cohort& cohort_;
    std::span<const Boundary> boundaries_;
};

}  // namespace

bool InstructionCounts::differ() const {
    return std::abs(after - before) > std::max(0.5, 0.01 * before);
}

InstructionCounts instructions_around(const Member& member, std::size_t first, std::size_t last) {
    const std::vector<NightValue>& samples = member.line->samples;
    return member.series->is_over_floor
               ? InstructionCounts{samples[first - 1].instructions, samples[last].instructions}
               : InstructionCounts{no_figure, no_figure};
}

Row row_of(const NightValue& sample) {
    return {.name = "",
            .counters = {{counter::overhead_ns, sample.plain},
                         {counter::floor_ns, sample.floor_ns},
                         {counter::baseline_ns, sample.baseline_ns},
                         {counter::ranges, 1}}};
}

std::vector<LineChanges> find_line_changes(std::span<const Member> members, const Cohort& cohort,
                                           const Detection& detection) {
    const Series& kind = *members.front().series;
    const bool is_count = kind.metric.kind == Metric::Kind::count;
    std::vector<Track> tracks(members.size());
    std::ranges::transform(members, tracks.begin(),
                           [&](const Member& member) { return cohort.track_of(member); });
    const std::vector<Boundary> boundaries =
        is_count ? std::vector<Boundary>{} : cohort.boundaries_for(kind, tracks);
    const auto shifts_in = [&](const Member& member, std::span<const double> values) {
        const double least_noise = threshold_for(kind.metric, detection.threshold) / 6;
        // Machines may take turns, so a line's samples need not be evenly spaced.
        std::vector<double> nights(values.size());
        std::ranges::transform(member.line->samples, nights.begin(), [](const NightValue& sample) {
            return static_cast<double>(sample.night);
        });
        return find_shifts(values, detection.series, std::max(least_noise, 1e-4),
                           std::move(nights));
    };

    std::vector<LineChanges> all;
    std::vector<Shifts> found;
    for (std::size_t index = 0; index < members.size(); ++index) {
        take_out(boundaries, tracks[index]);
        const Shifts& own = found.emplace_back(shifts_in(members[index], tracks[index].values));
        LineChanges& changes = all.emplace_back(
            LineChanges{members[index], least_change(members[index], detection.threshold)});
        changes.ends_high =
            own.noise > 0 && tracks[index].values.back() - own.segments.back().level >
                                 std::max(2 * changes.least, 6 * own.noise);
    }

    const std::vector<double> noise = common_noise(tracks, found, cohort.nights().size());
    const bool has_common_noise =
        !is_count && std::ranges::any_of(noise, [](double each) { return each != 0; });
    for (std::size_t index = 0; index < members.size(); ++index) {
        Track& track = tracks[index];
        Shifts& own = found[index];
        if (has_common_noise) {
            for (std::size_t at = 0; at < track.values.size(); ++at) {
                track.values[at] -= noise[track.nights[at]];
            }
            own = shifts_in(members[index], track.values);
        }
        const ShiftSorter sorter{members[index], track, cohort, boundaries};
        LineChanges& changes = all[index];
        if (kind.metric.name != counter::instructions_per_range.name) {
            changes.flips = find_flips(track.values, own, changes.least,
                                       [&](std::size_t first) { return sorter.origin_at(first); });
        }
        if (changes.flips) {
            own = shifts_in(members[index], std::exchange(changes.flips->steadied, {}));
        }
        changes.shifts = sorter.of_code(own, changes.least);
        changes.noise = own.noise;
    }
    return all;
}

}  // namespace tare::harness
