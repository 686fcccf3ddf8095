#pragma once

#include <cstddef>

#include "harness/measure/sample.hpp"

namespace tare::harness {

/// An iteration is one range around nothing.
template <class Probe>
void single_ranges(Workload& workload, std::size_t ranges) {
    for (; ranges > 0; --ranges) {
        Probe{}.range(workload.bare_name, [] { __asm__ volatile("" ::: "memory"); });
    }
}

// Each of these makes one recording of `ranges` on `empty`, and leaves it running.

/// The whole recording is one iteration. Its `bytes_per_range` go by resident memory, and its
/// `background_ns` is other threads' CPU time for each range.
Sample time_growth(Subject& subject, Workload& empty, std::size_t ranges, const Timed& timed);

/// Times every range of `single`, with one read of the timer in each. Gives `range_p999_ns`,
/// `range_p99999_ns`, `range_max_ns`, `first_range_ns`, and `refill_max_ns` if the subject tells.
Counters time_each_range(Subject& subject, Loop single, Workload& empty, std::size_t ranges);

/// Stops that recording. Throws std::runtime_error unless it has all of its ranges.
void end_growth(Subject& subject, std::size_t ranges);

}  // namespace tare::harness
