#include "harness/stats/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "harness/stats/estimate.hpp"
#include "harness/stats/segments.hpp"

namespace tare::harness {
namespace {

/// Fits flat, then sloping, then flat, by least squares, to values that segments have been fitted
/// to.
class RampFitter {
public:
    RampFitter(std::span<const double> values, std::span<const double> nights,
               std::span<const Segment> segments)
        : origin_{segments.front().begin}, base_{segments.front().level} {
        for (const Segment& segment : segments) {
            for (std::size_t at = segment.begin; at < segment.end; ++at) {
                const double off = values[at] - segment.level;
                const double value = values[at] - base_;
                steps_squares_ += off * off;
                squares_ += value * value;
                const double night = nights_.emplace_back(nights[at] - nights[origin_]);
                const Sums last = sums_.back();
                sums_.push_back({last.values + value, last.nights + night,
                                 last.squared_nights + night * night,
                                 last.products + value * night});
            }
        }
    }

    struct Fit {
        Shift shift{};
        /// How much less the squared errors are than the segments'.
        double gain = -std::numeric_limits<double>::infinity();
    };

    /// On a coarse grid, and then on finer ones around the best.
    [[nodiscard]] Fit best() const {
        constexpr std::ptrdiff_t least_length = 8;
        constexpr std::ptrdiff_t reach = 24;
        const std::ptrdiff_t count = std::ssize(sums_) - 1;
        Fit found;
        std::pair centre{count / 2, count / 2};
        for (std::ptrdiff_t stride = count / (2 * reach) + 1; stride > 0;
             stride = stride > 1 ? stride / 8 + 1 : 0) {
            const auto [around_start, around_stop] = centre;
            for (auto start = around_start - reach * stride; start <= around_start + reach * stride;
                 start += stride) {
                for (auto stop = around_stop - reach * stride; stop <= around_stop + reach * stride;
                     stop += stride) {
                    const Fit each =
                        start >= 0 && stop < count && stop - start >= least_length
                            ? fit(static_cast<std::size_t>(start), static_cast<std::size_t>(stop))
                            : Fit{};
                    if (each.gain > found.gain) {
                        found = each;
                        centre = {start, stop};
                    }
                }
            }
        }
        return found;
    }

private:
    struct Sums {
        double values = 0;
        double nights = 0;
        double squared_nights = 0;
        double products = 0;
    };

    /// The ramp is 0 up to `start`, and 1 from `stop`.
    [[nodiscard]] Fit fit(std::size_t start, std::size_t stop) const {
        const auto count = static_cast<double>(sums_.size() - 1);
        const auto sloping = static_cast<double>(stop - start);
        const double flat = count - static_cast<double>(stop);
        const double from = nights_[start];
        const double length = nights_[stop] - from;
        const Sums& low = sums_[start];
        const Sums& high = sums_[stop];
        const double total = sums_.back().values;
        const double nights = high.nights - low.nights;
        const double ramp = (nights - sloping * from) / length + flat;
        const double ramp_squared =
            (high.squared_nights - low.squared_nights - 2 * from * nights + sloping * from * from) /
                (length * length) +
            flat;
        const double products =
            (high.products - low.products - from * (high.values - low.values)) / length + total -
            high.values;
        const double covariance = products - ramp * total / count;
        const double rise = covariance / (ramp_squared - ramp * ramp / count);
        const double before = base_ + (total - rise * ramp) / count;
        const double errors = squares_ - total * total / count - rise * covariance;
        const std::size_t first = origin_ + start + 1;
        const std::size_t doubt = (stop - start) / 4;
        return {{first, origin_ + stop, before, before + rise, first - std::min(doubt, start),
                 first + doubt},
                steps_squares_ - errors};
    }

    std::size_t origin_;
    double base_;
    double squares_ = 0;
    double steps_squares_ = 0;
    std::vector<double> nights_;
    /// Of the values before each index.
    std::vector<Sums> sums_{Sums{}};
};

/// Pulls the outliers in, for least squares.
std::vector<double> tame(std::span<const double> values, std::span<const Segment> segments,
                         double noise) {
    std::vector<double> tamed = lasting_part(values);
    for (const Segment& segment : segments) {
        for (std::size_t at = segment.begin; at < segment.end; ++at) {
            tamed[at] = std::clamp(values[at],
                                   std::min(tamed[at], segment.level - outlier_deviations * noise),
                                   std::max(tamed[at], segment.level + outlier_deviations * noise));
        }
    }
    return tamed;
}

/// The step between two segments, with every place for it that is a twentieth as likely or more.
Shift step_between(std::span<const double> values, const Segment& before, const Segment& after,
                   double noise) {
    const double most_cost = 2 * std::log(20.0);
    const auto cost = [&](std::size_t at, const Segment& segment) {
        return std::pow(std::min(std::abs(values[at] - segment.level) / noise, outlier_deviations),
                        2);
    };
    Shift step{after.begin, after.begin, before.level, after.level};
    for (double sum = 0; step.earliest > before.begin + 1; --step.earliest) {
        sum += cost(step.earliest - 1, after) - cost(step.earliest - 1, before);
        if (sum > most_cost) {
            break;
        }
    }
    for (double sum = 0; step.latest + 1 < after.end; ++step.latest) {
        sum += cost(step.latest, before) - cost(step.latest, after);
        if (sum > most_cost) {
            break;
        }
    }
    return step;
}

/// Drift shows as a flight of steps. This takes the flight at the front of `segments` in which one
/// ramp gains most over the steps, or else the first step, and leaves `segments` at the level after
/// it. A longer flight might pass too, but its ramp would be bent by a true step that follows.
Shift take_shift(std::span<const double> values, std::span<const Segment>& segments,
                 const Shifts& found) {
    constexpr double ramp_penalty = 10;  // For the freedom of a second end.
    const auto rises = [&](std::size_t step) {
        return segments[step].level > segments[step - 1].level;
    };
    std::size_t steps = 1;
    while (steps + 1 < segments.size() && rises(steps + 1) == rises(1)) {
        ++steps;
    }
    Shift shift = step_between(values, segments[0], segments[1], found.noise);
    std::size_t taken = 1;
    for (double most = ramp_penalty; steps > 0; steps -= 1 + steps / 128) {
        const RampFitter::Fit fit =
            RampFitter{values, found.nights, segments.first(steps + 1)}.best();
        const double gain =
            fit.gain / (found.noise * found.noise) + static_cast<double>(steps - 1) * found.penalty;
        if (gain > most) {
            most = gain;
            shift = fit.shift;
            taken = steps;
        }
    }
    segments = segments.subspan(taken);
    return shift;
}

}  // namespace

std::vector<double> Shifts::levels() const {
    std::vector<double> levels;
    for (const Segment& segment : segments) {
        levels.resize(segment.end, segment.level);
    }
    for (const Shift& shift : shifts) {
        for (std::size_t at = shift.first; at < shift.last; ++at) {
            const double from = nights[shift.first - 1];
            levels[at] = std::lerp(shift.before, shift.after,
                                   (nights[at] - from) / (nights[shift.last] - from));
        }
    }
    return levels;
}

bool Shifts::can_show(double rise, std::size_t before, std::size_t after) const {
    const double variance =
        noise * noise * (1 / static_cast<double>(before) + 1 / static_cast<double>(after));
    // Its place was not searched for, so it needs less evidence than a shift does.
    return rise * rise > penalty / 2 * variance;
}

Shifts find_shifts(std::span<const double> values, std::size_t series, double least_noise,
                   std::vector<double> nights) {
    constexpr std::size_t least_values = 6;  // Three on each side of a step.
    if (values.size() < least_values) {
        return {};
    }
    // A short series may seem quiet by chance, so its noise is raised as Student's t exceeds the
    // normal.
    const auto count = static_cast<double>(values.size());
    const double tail = 0.05 / static_cast<double>(std::max<std::size_t>(series, 1));
    const double caution =
        half_width({0, 1, 0.7 * (count - 1)}, tail) / half_width({0, 1, 1e9}, tail);
    Shifts found{{}, std::max(least_noise, caution * noise_of(values))};
    // Always more than two outliers are worth.
    found.penalty = std::max(20.0, 2.2 * std::log(count * static_cast<double>(series)));
    found.segments = find_segments(values, found.noise, found.penalty);
    if (found.segments.size() == 1) {
        return found;
    }
    if (nights.empty()) {
        nights.resize(values.size());
        std::iota(nights.begin(), nights.end(), 0.0);
    }
    found.nights = std::move(nights);
    const std::vector<double> tamed = tame(values, found.segments, found.noise);
    for (std::span<const Segment> rest = found.segments; rest.size() > 1;) {
        found.shifts.push_back(take_shift(tamed, rest, found));
    }
    return found;
}

}  // namespace tare::harness
