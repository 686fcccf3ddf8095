#pragma once

#include <cstddef>

#include "harness/measure/process_usage.hpp"
#include "harness/measure/subject.hpp"

namespace tare::harness {

/// Nanoseconds on the monotonic clock.
double now_ns() noexcept;

/// The CPU time of the calling thread.
double thread_cpu_ns() noexcept;
/// The CPU time of the process's other threads.
double other_threads_cpu_ns() noexcept;

/// A subject beside its baseline, on one workload.
struct Trial {
    Subject& subject;
    Loop baseline;
    Workload& workload;
    /// Units of work in one iteration: ranges, or calls. For a user's workload it is a mean.
    double units;
    double (*now)() noexcept = now_ns;
    CpuUsage (*usage)() noexcept = read_cpu_usage;

    /// A user's workload places its own ranges. Their number may vary, and its baseline is the same
    /// code, which can therefore run only while nothing records.
    [[nodiscard]] bool has_own_ranges() const {
        return workload.own_iteration && !workload.takes_observer;
    }

    /// The subject is the baseline itself.
    [[nodiscard]] bool is_baseline() const {
        return subject.loop() == baseline && !subject.is_profiler();
    }

    /// The fewest iterations, from `iterations` up, that make whole periods of the subject's.
    [[nodiscard]] std::size_t whole_periods(std::size_t iterations) const;

    /// Every side of every comparison is timed through this one call site: with the timing loop
    /// inlined twice, identical code measures as different.
    double time(Loop loop, std::size_t iterations) const;

    /// Prepares and starts one recording. Returns the time that starting took.
    double begin_recording(RefillObserver* observer = nullptr) const;

    struct Ended {
        Recorded recorded;
        double stop_ns;  ///< Stopping and freeing.
        double units;    ///< In all of the iterations.
    };

    /// Throws std::runtime_error unless the recording holds the ranges of `iterations`.
    [[nodiscard]] Ended end_recording(std::size_t iterations) const;
};

/// How long the subject runs in one sample, unless an iteration is longer.
inline constexpr double sample_ns = 2e6;

/// How much one recording holds.
struct Plan {
    /// The turn that warms up is among them. They end just before a refill if one is near, so that
    /// the memory which was paid for is used.
    std::size_t iterations;
    /// How many run in one turn before the other side has its own.
    std::size_t slice;
    /// How long they all took.
    double length_ns = sample_ns;
};

/// Finds a plan by making a few recordings, which also warm everything up.
Plan make_plan(const Trial& trial);

}  // namespace tare::harness
