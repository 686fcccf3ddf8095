#include "profiler/decode/interruptions.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tare::detail {

double Interruptions::share() const noexcept {
    if (long_count_ == 0) {
        return 0;
    }
    const auto sum_of = [](const auto& times) {
        return std::accumulate(times.begin(), times.end(), 0.0);
    };
    // A kind with little time says little.
    const double least_usual_ns = sum_of(usual_ns_) / 20;
    const auto share_of = [&](std::size_t kind, double more_ns) {
        const auto usual_ns = static_cast<double>(usual_ns_[kind]);
        return usual_ns > least_usual_ns
                   ? (static_cast<double>(long_ns_[kind]) + more_ns) / usual_ns
                   : std::numeric_limits<double>::infinity();
    };
    // Chance may put a kind at twice the lowest, and spare that one an interruption. Beyond this
    // bound, a kind has long work of its own.
    constexpr double most_share = 4;
    const double one_ns = sum_of(long_ns_) / static_cast<double>(long_count_);
    double bound = most_share;
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        bound = std::min(bound, 2 * share_of(kind, one_ns));
    }
    int agreeing = 0;
    double usual_ns = 0;
    double long_ns = 0;
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        if (share_of(kind, 0) <= bound) {
            ++agreeing;
            usual_ns += static_cast<double>(usual_ns_[kind]);
            long_ns += static_cast<double>(long_ns_[kind]);
        }
    }
    return agreeing > 1 ? long_ns / usual_ns : 0;
}

}  // namespace tare::detail
