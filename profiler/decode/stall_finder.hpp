#pragma once

#include <span>
#include <vector>

#include "profiler/model/thread_usage.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/timeline.hpp"

namespace tare::detail {

/// A part of a usage reading, and where in its thread's events it happened.
struct Stall {
    /// The header of the event that ends it.
    const Word* closing;
    /// It belongs to the innermost range that has been open since then.
    std::int64_t since_ns;
    ThreadUsage usage;
};

/// A reading covers all the intervals between the events of its window. This works out which of
/// them held the waits and the page faults. A stall of `least_stall_ns` or more ends its window,
/// and is the longest interval in it.
class StallFinder {
public:
    /// The stalls in one block, in order. They last until the next call. `start_ns` is the time of
    /// the thread's event before the block.
    std::span<const Stall> find(std::span<const Word> events, const Setup& setup,
                                const Timeline& timeline, std::int64_t start_ns);

private:
    /// The time between two events, if it is long enough to hold a context switch.
    struct Interval {
        const Word* closing;
        std::int64_t start_ns;
        std::int64_t length_ns;
        bool is_own_time;  ///< What happened in it happened to tare, and not to the program.
        ThreadUsage usage{};

        [[nodiscard]] std::int64_t on_cpu_ns() const { return length_ns - usage.off_cpu_ns(); }
    };

    /// `window` is that of the reading. It takes the usage that no shorter interval does.
    void place(const UsageReading& reading, Interval window);
    void place_waits(const UsageReading& reading, Interval& window);
    void place_faults(const UsageReading& reading, Interval& window);

    std::vector<Interval> intervals_;  ///< Since the latest reading.
    std::vector<Stall> stalls_;
};

}  // namespace tare::detail
