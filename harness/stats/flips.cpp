#include "harness/stats/flips.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// Here, step N is the one that begins segment N.
class FlipFinder {
public:
    FlipFinder(const Shifts& found, const std::function<StepOrigin(std::size_t)>& origin_at)
        : segments_{found.segments}, noise_{found.noise} {
        for (const Segment& segment : segments_) {
            origins_.push_back(segment.begin > 0 ? origin_at(segment.begin) : StepOrigin::unknown);
        }
    }

    /// The typical size of a visit, or 0 unless four steps of such visits lie near each other.
    [[nodiscard]] double gap(double least) const {
        constexpr std::size_t least_flips = 4;
        std::vector<std::size_t> visits;
        std::vector<double> sizes;
        for (std::size_t step = 1; step + 1 < segments_.size(); ++step) {
            if (is_visit(step) && std::abs(rise(step)) > least) {
                visits.push_back(step);
                sizes.push_back((std::abs(rise(step)) + std::abs(rise(step + 1))) / 2);
            }
        }
        const double typical = sizes.empty() ? 0 : median(sizes);
        std::set<std::size_t> places;
        for (std::size_t index = 0; index < visits.size(); ++index) {
            if (are_alike(sizes[index], typical)) {
                places.insert({segments_[visits[index]].begin, segments_[visits[index]].end});
            }
        }
        const std::vector<std::size_t> flips{places.begin(), places.end()};
        for (std::size_t end = least_flips; end <= flips.size(); ++end) {
            if (flips[end - 1] - flips[end - least_flips] <= least_flips * longest_visit) {
                return typical;
            }
        }
        return 0;
    }

    /// For each segment, 1 if it is on the higher level and 0 if not: the account that leaves the
    /// fewest and smallest other changes, by Viterbi's algorithm.
    [[nodiscard]] std::vector<std::size_t> sides(double gap) const {
        std::array<double, 2> costs{};
        std::vector<std::array<std::size_t, 2>> came_from(segments_.size());
        for (std::size_t step = 1; step < segments_.size(); ++step) {
            const std::array<double, 2> earlier = costs;
            for (const std::size_t side : {0U, 1U}) {
                const double stayed = earlier[side] + cost_of(step, 0, gap);
                const double flipped =
                    earlier[1 - side] + cost_of(step, side == 1 ? gap : -gap, gap);
                costs[side] = std::min(stayed, flipped);
                came_from[step][side] = stayed <= flipped ? side : 1 - side;
            }
        }
        std::vector<std::size_t> sides(segments_.size(), costs[1] < costs[0] ? 1 : 0);
        for (std::size_t step = segments_.size() - 1; step > 0; --step) {
            sides[step - 1] = came_from[step][sides[step]];
        }
        return sides;
    }

    /// Makes the last flip a change like any other, if the series has stayed there far longer than
    /// it ever did before.
    void keep_last_stay(std::vector<std::size_t>& sides) const {
        constexpr std::size_t least_to_last = 20;
        const std::size_t side = sides.back();
        std::size_t longest = 0;
        std::size_t stay = 0;
        std::size_t since = 0;
        for (std::size_t index = 0; index < sides.size(); ++index) {
            if (sides[index] == side) {
                stay += segments_[index].size();
            } else {
                longest = std::max(longest, stay);
                stay = 0;
                since = index + 1;
            }
        }
        if (longest <= longest_visit && stay > std::max(least_to_last, 2 * longest)) {
            std::ranges::fill(std::span{sides}.subspan(since), 1 - side);
        }
    }

private:
    [[nodiscard]] double rise(std::size_t step) const {
        return segments_[step].level - segments_[step - 1].level;
    }

    [[nodiscard]] bool are_alike(double a, double b) const {
        return std::abs(a - b) <= std::abs(a) / 8 + noise_;
    }

    [[nodiscard]] bool is_visit(std::size_t step) const {
        return segments_[step].size() <= longest_visit && are_alike(rise(step), -rise(step + 1)) &&
               origins_[step] == StepOrigin::unknown && origins_[step + 1] == StepOrigin::unknown;
    }

    /// Of taking `flip` as a part of that step, in squared deviations.
    [[nodiscard]] double cost_of(std::size_t step, double flip, double gap) const {
        constexpr double cost_of_other_change = 12;
        constexpr double cost_of_flip = 0.3;
        if (flip != 0 && origins_[step] == StepOrigin::code) {
            return std::numeric_limits<double>::infinity();
        }
        const double left = rise(step) - flip;
        const double variance = noise_ * noise_ / static_cast<double>(segments_[step - 1].size()) +
                                noise_ * noise_ / static_cast<double>(segments_[step].size()) +
                                std::pow(gap / 20, 2);
        return std::min(left * left / variance, cost_of_other_change) + 2 * std::abs(left) / gap +
               (flip != 0 ? cost_of_flip : 0);
    }

    std::span<const Segment> segments_;
    double noise_;
    std::vector<StepOrigin> origins_;
};

}  // namespace

std::optional<Flips> find_flips(std::span<const double> values, const Shifts& found, double least,
                                const std::function<StepOrigin(std::size_t)>& origin_at) {
    const FlipFinder finder{found, origin_at};
    const double gap = finder.gap(least);
    if (gap == 0) {
        return std::nullopt;
    }
    std::vector<std::size_t> sides = finder.sides(gap);
    finder.keep_last_stay(sides);

    Flips flips{0, 0, 0, gap, {}};
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const Segment& segment = found.segments[index];
        if (index > 0 && sides[index] != sides[index - 1]) {
            flips.first = flips.count++ == 0 ? segment.begin : flips.first;
            flips.last = segment.begin;
        }
        const bool is_high = sides[index] == 1;
        const double other_level = segment.level + (is_high ? -gap : gap);
        for (const double value : values.subspan(segment.begin, segment.size())) {
            // A visit may be too short to be a segment.
            const bool is_visiting =
                std::abs(value - other_level) < std::min(outlier_deviations * found.noise, gap / 4);
            flips.steadied.push_back(is_high != is_visiting ? value - gap : value);
        }
    }
    return flips.count > 0 ? std::optional{flips} : std::nullopt;
}

}  // namespace tare::harness
