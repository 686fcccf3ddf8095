#include "harness/judge/ties.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace tare::harness {
namespace {

bool is_finite(const Estimate& interval) { return std::isfinite(interval.high - interval.low); }

/// One value inside each largest set of intervals that all overlap, in rising order. Sets of one
/// are left out, and so is a set that all tie with the baseline, which has a mark of its own.
std::vector<double> shared_points(const std::vector<Estimate>& intervals) {
    std::vector<double> lows;
    std::vector<double> highs;
    for (const Estimate& interval : intervals) {
        if (is_finite(interval)) {
            lows.push_back(interval.low);
            highs.push_back(interval.high);
        }
    }
    std::ranges::sort(lows);
    std::ranges::sort(highs);
    std::vector<double> points;
    for (std::size_t closed = 0, opened = 0; closed < highs.size(); ++closed) {
        const double point = highs[closed];
        const std::size_t before = opened;
        opened = static_cast<std::size_t>(std::ranges::upper_bound(lows, point) - lows.begin());
        if (opened > before && opened > closed + 1 && (lows[opened - 1] > 0 || point < 0)) {
            points.push_back(point);
        }
    }
    return points;
}

char letter(std::ptrdiff_t index) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return letters[static_cast<std::size_t>(index) % letters.size()];
}

}  // namespace

Estimate floor_ratio_interval(const Estimate& overhead_ns, const Counters& counters,
                              double floor_ns) {
    const double size_ns = std::abs(overhead_ns.value);
    const double baseline_ns = baseline_per_range_ns(counters);
    // The middle term is the recorder's own few instructions, which are most of a cheap row.
    const double neighbour_ns =
        0.1 * size_ns + std::min(0.15 * floor_ns, size_ns / 2) + 0.02 * std::fmax(0, baseline_ns);
    const double ratio = overhead_ns.value / floor_ns;
    const double half = std::hypot(overhead_ns.half_width(), neighbour_ns) / floor_ns;
    return {ratio, ratio - half, ratio + half};
}

std::vector<std::string> tie_marks(const std::vector<Estimate>& intervals) {
    constexpr std::ptrdiff_t most_spelt_out = 3;
    const std::vector<double> points = shared_points(intervals);
    std::vector<std::string> marks;
    for (const Estimate& interval : intervals) {
        std::string& mark = marks.emplace_back(are_tied(interval, {}) ? "~" : "");
        if (!is_finite(interval)) {
            continue;
        }
        const auto first = std::ranges::lower_bound(points, interval.low) - points.begin();
        const auto end = std::ranges::upper_bound(points, interval.high) - points.begin();
        if (end - first > most_spelt_out) {
            mark += {letter(first), '-', letter(end - 1)};
            continue;
        }
        for (auto index = first; index < end; ++index) {
            mark += letter(index);
        }
    }
    return marks;
}

}  // namespace tare::harness
