#pragma once

#include <cstddef>

#include "harness/measure/subject.hpp"

namespace tare::harness {

/// Nanoseconds on the monotonic clock.
double now_ns() noexcept;

/// A subject beside its baseline, on one workload.
struct Trial {
    Subject& subject;
    Loop baseline;
    Workload& workload;
    /// Units of work in one iteration: ranges, or calls.
    std::size_t units;
    double (*now)() noexcept = now_ns;

    /// Every side of every comparison is timed through this one call site: with the timing loop
    /// inlined twice, identical code measures as different.
    double time(Loop loop, std::size_t iterations) const;

    /// Prepares and starts one recording. Returns the time that starting took.
    double begin_recording(RefillObserver* observer = nullptr) const;

    struct Ended {
        Recorded recorded;
        double stop_ns;  ///< Stopping and freeing.
    };

    /// Throws std::runtime_error unless the recording holds the ranges of exactly `iterations`.
    [[nodiscard]] Ended end_recording(std::size_t iterations) const;
};

/// How much one recording holds.
struct Plan {
    /// These fill a whole number of blocks, so every recording pays its full share of refills.
    std::size_t iterations;
    /// How many run in one turn before the other side has its own.
    std::size_t slice;
    /// False if a block takes too long to fill. Its refill is then charged to too few ranges.
    bool whole_blocks;
};

/// Finds a plan by making one recording, which also warms everything up. A recording takes at least
/// `least_bytes` of blocks.
Plan make_plan(const Trial& trial, std::size_t least_bytes);

}  // namespace tare::harness
