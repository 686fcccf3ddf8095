#include "harness/stats/clock_step.hpp"

#include <limits>
#include <map>
#include <vector>

#include "harness/stats/estimate.hpp"

namespace tare::harness {

double clock_step(std::span<const std::uint64_t> intervals) {
    std::map<std::uint64_t, std::size_t> counts;
    std::vector<double> moves;
    for (const std::uint64_t interval : intervals) {
        ++counts[interval];
        if (interval > 0) {
            moves.push_back(static_cast<double>(interval));
        }
    }
    if (moves.empty()) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (moves.size() < intervals.size() / 2) {
        return median(moves);  // It mostly stands still, so each move is one step.
    }

    // Otherwise the common readings lie on a grid. Rounding to whole ticks smears a grid point
    // over two neighbours; three in a row mean that every tick is real.
    std::vector<double> gaps;
    std::uint64_t point = 0;
    std::uint64_t previous = 0;
    for (const auto& [interval, count] : counts) {
        if (count * 1000 < intervals.size()) {
            continue;
        }
        if (previous == 0 || interval > previous + 1) {
            if (previous != 0) {
                gaps.push_back(static_cast<double>(interval - point));
            }
            point = interval;
        } else if (interval >= point + 2) {
            return 1;
        }
        previous = interval;
    }
    return gaps.empty() ? median(moves) : median(gaps);
}

}  // namespace tare::harness
