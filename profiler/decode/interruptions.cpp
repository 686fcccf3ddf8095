#include "profiler/decode/interruptions.hpp"

#include <algorithm>
#include <numeric>

namespace tare::detail {

double Interruptions::share() const noexcept {
    const Tally all = std::accumulate(kinds_.begin(), kinds_.end(), Tally{});
    if (all.long_count == 0) {
        return 0;
    }
    // A kind with little time cannot establish the rate, but it can give an upper bound.
    const auto has_much_time = [&](const Tally& kind) { return kind.usual_ns > all.usual_ns / 20; };
    // Chance may put a kind at twice the lowest, and spare that one a few interruptions. Beyond
    // this bound, a kind has long work of its own.
    constexpr double most_share = 4;
    const double one_ns = static_cast<double>(all.long_ns) / static_cast<double>(all.long_count);
    double bound = most_share;
    for (const Tally& kind : kinds_) {
        bound = std::min(bound, 2 * kind.share((has_much_time(kind) ? 1 : 3) * one_ns));
    }
    int agreeing = 0;
    Tally sum;
    for (const Tally& kind : kinds_) {
        const bool are_long_ones_rare = kind.long_count <= kind.usual_count / 50;
        if (has_much_time(kind) && are_long_ones_rare && kind.share() <= bound) {
            ++agreeing;
            sum = sum + kind;
        }
    }
    return agreeing > 1 ? sum.share() : 0;
}

}  // namespace tare::detail
