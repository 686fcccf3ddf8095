#include "harness/stats/common_moves.hpp"

#include <algorithm>
#include <cmath>

#include "harness/stats/estimate.hpp"
#include "harness/stats/shifts.hpp"

namespace tare::harness {
namespace {

/// Adds up the median of each night's differences from the tracks' values before. So a minority
/// cannot move it, however many have changed in the past.
std::vector<double> common_course(std::span<const Track> tracks, std::size_t nights) {
    std::vector<double> course(nights);
    std::vector<std::size_t> next(tracks.size());
    for (std::size_t night = 0; night < nights; ++night) {
        std::vector<double> votes;
        for (std::size_t index = 0; index < tracks.size(); ++index) {
            const auto& [places, values] = tracks[index];
            const std::size_t at = next[index];
            if (at < places.size() && places[at] == night && next[index]++ > 0) {
                votes.push_back(course[places[at - 1]] + values[at] - values[at - 1]);
            }
        }
        if (night > 0) {
            course[night] = votes.empty() ? course[night - 1] : median(std::move(votes));
        }
    }
    return course;
}

std::vector<double> values_on(const std::vector<std::size_t>& nights, const Track& track) {
    std::vector<double> values;
    for (const std::size_t night : nights) {
        const auto found = std::ranges::lower_bound(track.nights, night);
        if (found != track.nights.end() && *found == night) {
            values.push_back(track.values[static_cast<std::size_t>(found - track.nights.begin())]);
        }
    }
    return values;
}

/// The few nights of `segment` nearest to its one end, less those that are far from its level.
std::vector<std::size_t> typical_nights(std::span<const double> course, const Segment& segment,
                                        bool at_end, double reach) {
    constexpr std::size_t most = 5;
    std::vector<std::size_t> nights;
    for (std::size_t count = 0; count < segment.size() && nights.size() < most; ++count) {
        const std::size_t night = at_end ? segment.end - 1 - count : segment.begin + count;
        if (std::abs(course[night] - segment.level) <= reach) {
            nights.push_back(night);
        }
    }
    return nights;
}

bool is_undone(double left, double furthest) { return std::abs(left) <= furthest / 4; }

/// The best way to group the moves from one on.
struct Grouping {
    double cost = 0;
    /// The move that undoes the first, or else the first.
    std::size_t last = 0;
    /// The moves between those two belong to the excursion.
    bool takes_all = true;
};

/// A recent move may yet be undone, so it costs only the nights that it has lasted.
double cost_of_lasting(const Move& move, std::size_t nights) {
    return nights - move.night <= longest_visit / 2 ? static_cast<double>(nights - move.night)
                                                    : 1e6;
}

std::vector<Grouping> best_groupings(std::span<const Move> moves, std::size_t nights) {
    std::vector<Grouping> best(moves.size() + 1);
    for (std::size_t first = moves.size(); first-- > 0;) {
        best[first] = {cost_of_lasting(moves[first], nights) + best[first + 1].cost, first};
        double cost_between = 0;
        const double away = moves[first].size;
        double left = away;
        double furthest = std::abs(away);
        for (std::size_t last = first + 1;
             last < moves.size() && moves[last].night - moves[first].night <= longest_visit;
             ++last) {
            left += moves[last].size;
            furthest = std::max(furthest, std::abs(left));
            const bool takes_all = is_undone(left, furthest);
            const double cost = static_cast<double>(moves[last].night - moves[first].night) +
                                best[last + 1].cost + (takes_all ? 0 : cost_between);
            cost_between += cost_of_lasting(moves[last], nights);
            if ((takes_all || is_undone(away + moves[last].size, std::abs(away))) &&
                cost < best[first].cost) {
                best[first] = {cost, last, takes_all};
            }
        }
    }
    return best;
}

}  // namespace

std::vector<double> responses_to(const Move& move, std::span<const Track> tracks) {
    std::vector<double> responses;
    for (const Track& track : tracks) {
        const std::vector<double> before = values_on(move.before, track);
        const std::vector<double> after = values_on(move.after, track);
        if (!before.empty() && !after.empty()) {
            responses.push_back(median(after) - median(before));
        }
    }
    return responses;
}

std::vector<Move> find_moves(std::span<const Track> tracks, std::size_t nights,
                             std::size_t least_tracks, double least) {
    constexpr double most_tracks = 0.6;
    if (tracks.size() < least_tracks) {
        return {};
    }
    // The course gathers its errors as it goes, so the tracks themselves must bear each step out.
    const std::vector<double> course = common_course(tracks, nights);
    const Shifts found = find_shifts(course, 1, std::max(least / 6, 1e-4));
    const double least_size = std::max(least, 4 * found.noise);
    std::vector<Move> moves;
    for (const Shift& shift : found.shifts) {
        const auto after = std::ranges::find(found.segments, shift.first, &Segment::begin);
        if (shift.last > shift.first) {
            continue;
        }
        Move move{shift.first, 0, typical_nights(course, *(after - 1), true, least_size),
                  typical_nights(course, *after, false, least_size)};
        const std::vector<double> responses = responses_to(move, tracks);
        move.size = responses.size() >= least_tracks ? median(responses) : 0;
        const auto takes_part = [&](double response) { return response / move.size > 0.5; };
        if (std::abs(move.size) > least_size &&
            static_cast<double>(std::ranges::count_if(responses, takes_part)) >=
                most_tracks * static_cast<double>(responses.size())) {
            moves.push_back(std::move(move));
        }
    }
    return moves;
}

std::vector<Excursion> find_excursions(std::span<const Move> moves, std::size_t nights) {
    const std::vector<Grouping> best = best_groupings(moves, nights);
    std::vector<Excursion> excursions;
    for (std::size_t first = 0; first < moves.size(); first = best[first].last + 1) {
        const std::size_t place = excursions.size();
        excursions.push_back({{moves[first]}});
        for (std::size_t index = first + 1; index <= best[first].last; ++index) {
            if (best[first].takes_all || index == best[first].last) {
                excursions[place].moves.push_back(moves[index]);
            } else {
                excursions.push_back({{moves[index]}});
            }
        }
    }
    return excursions;
}

}  // namespace tare::harness
