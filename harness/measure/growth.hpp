#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "harness/measure/subject.hpp"

namespace tare::harness {

/// An iteration is one range around nothing.
template <class Probe>
void single_ranges(Workload& workload, std::size_t ranges) {
    for (; ranges > 0; --ranges) {
        Probe{}.range(workload.bare_name, [] { __asm__ volatile("" ::: "memory"); });
    }
}

using GrowthCounters = std::map<std::string, double>;
using Timed = std::function<double(const std::function<void()>& work)>;

// Each of these makes one recording of `ranges` on `empty`, and leaves it running.

/// Gives `time_ns`, `baseline_ns`, `bytes_per_range` by resident memory, and `background_ns`, which
/// is other threads' CPU time for each range.
GrowthCounters time_growth(Subject& subject, Workload& empty, std::size_t ranges,
                           const Timed& timed);

/// Times every range of `single`, with one read of the timer in each. Gives `range_p999_ns`,
/// `range_p99999_ns`, `range_max_ns`, `first_range_ns`, and `refill_max_ns` if the subject tells.
GrowthCounters time_each_range(Subject& subject, Loop single, Workload& empty, std::size_t ranges);

/// Stops that recording. Throws std::runtime_error unless it has all of its ranges.
void end_growth(Subject& subject, std::size_t ranges);

}  // namespace tare::harness
