#pragma once

#include "profiler/record/timeline.hpp"

namespace tare::detail {

/// Keeps a recording's ticks in step with the monotonic clock. While a machine is suspended that
/// clock stands still, but the counter may run on, or be reset. *Steady ticks* are the counter's,
/// less all such jumps, and they are what a block's tick events hold.
///
/// A jump is too large for an event's value, so it sends each thread's next event to the cold path,
/// which brings a fresh anchor here.
class SteadyClock {
public:
    SteadyClock() = default;
    /// The two give it a first rate, so they should be some microseconds apart.
    SteadyClock(Anchor earlier, Anchor start) noexcept
        : first_{earlier}, start_{start}, settled_{start}, latest_{start} {}

    /// Takes an anchor as it was read. Returns it in steady ticks.
    Anchor follow(Anchor read) noexcept;

    /// In steady ticks.
    [[nodiscard]] Anchor latest() const noexcept { return latest_; }

    /// The same ticks, with their time at the rate of the recording's first second. That rate no
    /// longer moves when NTP steers the monotonic clock, so ticks that are turned into times hours
    /// apart still fit together.
    [[nodiscard]] Anchor latest_at_settled_rate() const noexcept {
        const Timeline line{start_, settled_};
        return {latest_.ticks,
                start_.nanoseconds + static_cast<Ticks>(line.nanoseconds(latest_.ticks))};
    }

    /// What to take off the counter, as of the latest anchor.
    [[nodiscard]] Ticks jumps() const noexcept { return jumps_; }

private:
    // All are steady.
    Anchor first_;
    Anchor start_;
    Anchor settled_;  ///< The first that came a second or more after the start, or the latest.
    Anchor latest_;
    Ticks jumps_ = 0;
    /// The same of the monotonic clock, as in a virtual machine that was paused or restored.
    Ticks monotonic_jumps_ = 0;
};

}  // namespace tare::detail
