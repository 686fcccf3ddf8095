#include "profiler/record/usage_meter.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include <tare/detail/pages.hpp>
#include <tare/detail/posix_clock.hpp>

namespace tare::detail {
namespace {

std::int64_t clock_ns(clockid_t clock) noexcept {
    return static_cast<std::int64_t>(read_posix_clock(clock));
}

Word as_count(std::int64_t difference) noexcept {
    return static_cast<Word>(std::clamp<std::int64_t>(difference, 0, max_value));
}

}  // namespace

std::optional<UsageReading> UsageMeter::read(Ticks now, Ticks quiet) noexcept {
    const Ticks window_ticks = now - std::exchange(latest_, now);
    const std::int64_t wall_ns = clock_ns(CLOCK_MONOTONIC);
    rusage usage{};
    if (getrusage(RUSAGE_THREAD, &usage) != 0) {
        return std::nullopt;
    }
    const Counts before = counts_;
    const std::int64_t window_ns = wall_ns - before.wall_ns;
    counts_ = {.wall_ns = wall_ns,
               .cpu_ns = before.cpu_ns + window_ns,
               .kernel_ns = usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000,
               .minor_faults = usage.ru_minflt,
               .major_faults = usage.ru_majflt,
               .voluntary_switches = usage.ru_nvcsw,
               .involuntary_switches = usage.ru_nivcsw};
    // A fresh page of a file counts as a major fault.
    const std::int64_t major_faults = counts_.major_faults - before.major_faults;
    const std::int64_t own_faults = std::exchange(own_faults_, 0);
    const std::int64_t own_major_faults = std::min(own_faults, major_faults);
    UsageReading reading{
        .window_ticks = window_ticks,
        .kernel_ns = static_cast<std::uint64_t>(counts_.kernel_ns - before.kernel_ns),
        .minor_faults =
            as_count(counts_.minor_faults - before.minor_faults - (own_faults - own_major_faults)),
        .major_faults = as_count(major_faults - own_major_faults),
        .voluntary_switches = as_count(counts_.voluntary_switches - before.voluntary_switches),
        .involuntary_switches =
            as_count(counts_.involuntary_switches - before.involuntary_switches)};
    const bool has_switched = reading.voluntary_switches + reading.involuntary_switches > 0;

    // The CPU clock costs more than all the rest. A thread that has not been switched out has run
    // all the time, unless a hypervisor took its CPU. That is sought after a long stall, and now
    // and then so that it cannot pile up.
    constexpr std::uint32_t most_readings_without_cpu_clock = 8;
    if (before.wall_ns == 0 || has_switched || quiet > 3 * period_ ||
        ++readings_without_cpu_clock_ > most_readings_without_cpu_clock) {
        readings_without_cpu_clock_ = 0;
        counts_.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        const std::int64_t off_cpu_ns = window_ns - (counts_.cpu_ns - before.cpu_ns);
        // The two clocks are read a moment apart, and NTP slews only one of them.
        const std::int64_t noise_ns = has_switched ? 0 : least_stall_ns / 4 + window_ns / 1000;
        reading.off_cpu_ns =
            static_cast<std::uint64_t>(off_cpu_ns > noise_ns ? std::min(off_cpu_ns, window_ns) : 0);
    }
    const bool has_only_run = !has_switched && reading.off_cpu_ns == 0 &&
                              reading.minor_faults + reading.major_faults == 0;
    return before.wall_ns == 0 || has_only_run ? std::nullopt : std::optional{reading};
}

Ticks UsageMeter::own_part_of(Ticks elapsed) noexcept {
    cheapest_ = std::min({cheapest_, elapsed, Ticks{max_value}});
    // The first readings run in cold caches, so the spacing only grows by steps.
    spacing_ = std::clamp(100 * cheapest_, period_, std::max(period_, spacing_ + spacing_ / 4));
    return std::min(elapsed, std::max(period_ / 4, 4 * cheapest_));
}

void UsageMeter::note_own_pages(std::size_t bytes) noexcept {
    own_faults_ += static_cast<std::int64_t>(bytes / page_bytes);
}

}  // namespace tare::detail
