#include "profiler/record/timeline.hpp"

#include <algorithm>
#include <limits>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

Anchor take_anchor(const ClockInfo& clock, int tries) noexcept {
    if (clock.counts_nanoseconds) {
        const Ticks now = clock.now();
        return {now, now};
    }
    // An interrupt or a cold cache only ever widens a bracket, so the narrowest is the truest.
    Anchor best;
    Ticks narrowest = std::numeric_limits<Ticks>::max();
    for (int i = 0; i < tries; ++i) {
        const Ticks before = clock.now();
        const Ticks nanoseconds = read_posix_clock(CLOCK_MONOTONIC);
        const Ticks width = clock.now() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = {before + width / 2, nanoseconds};
        }
    }
    return best;
}

Timeline::Timeline(Anchor start, Anchor stop) noexcept
    : origin_{start.ticks},
      origin_ns_{static_cast<std::int64_t>(start.nanoseconds)},
      duration_ns_{std::max<std::int64_t>(
          0, static_cast<std::int64_t>(stop.nanoseconds - start.nanoseconds))} {
    if (const auto ticks = static_cast<std::int64_t>(stop.ticks - start.ticks); ticks > 0) {
        ns_per_tick_ = static_cast<double>(duration_ns_) / static_cast<double>(ticks);
    }
}

}  // namespace tare::detail
