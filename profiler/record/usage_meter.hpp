#pragma once

#include <cstdint>
#include <optional>

#include "profiler/record/events.hpp"

namespace tare::detail {

/// Every stall this long is read at the event that ends it.
inline constexpr std::int64_t least_stall_ns = 200'000;
/// A thread's first event after this long takes the cold path. One that comes before
/// `least_stall_ns` has ended no stall, so most of those are spared a reading.
inline constexpr std::int64_t usage_period_ns = least_stall_ns * 4 / 5;

/// Reads the kernel's counts of one thread's page faults, context switches and CPU time. Only that
/// thread may use it.
class UsageMeter {
public:
    /// This one is never due.
    UsageMeter() = default;
    /// `period` is usage_period_ns, in the ticks of the recording's clock.
    explicit UsageMeter(Ticks period) noexcept : period_{period} {}

    /// 0 if it reads nothing.
    [[nodiscard]] Ticks period() const noexcept { return period_; }
    /// `quiet` is the longest that the thread may have gone without an event. With no stall, it is
    /// read at every fourth period, so that the next stall is charged with little from before it.
    [[nodiscard]] bool is_due(Ticks now, Ticks quiet) const noexcept {
        return period_ > 0 && now - latest_ >= spacing_ &&
               (quiet >= period_ + period_ / 4 || now - latest_ >= 3 * period_ + period_ / 2);
    }

    /// What has happened since the reading before. Absent if the thread has only run, and at the
    /// first reading.
    std::optional<UsageReading> read(Ticks now, Ticks quiet) noexcept;

    /// Takes the ticks that read() took, and returns how many of those were tare's own. The rest
    /// was a preemption, which is likely there: the kernel reconsiders its schedule when it is
    /// asked for a thread's CPU time.
    Ticks own_part_of(Ticks elapsed) noexcept;

    /// The next reading leaves out the faults of that much fresh memory for events.
    void note_own_pages(std::size_t bytes) noexcept;

private:
    struct Counts {
        std::int64_t wall_ns = 0;
        std::int64_t cpu_ns = 0;
        std::int64_t kernel_ns = 0;
        std::int64_t minor_faults = 0;
        std::int64_t major_faults = 0;
        std::int64_t voluntary_switches = 0;
        std::int64_t involuntary_switches = 0;
    };

    Ticks period_ = 0;
    Ticks latest_ = 0;
    /// The least time between two readings. It grows where they are so slow as to take over 1%.
    Ticks spacing_ = 0;
    Ticks cheapest_ = ~Ticks{0};
    std::uint32_t readings_without_cpu_clock_ = 0;
    std::int64_t own_faults_ = 0;
    Counts counts_;
};

}  // namespace tare::detail
