#pragma once

#include <functional>
#include <memory>

#include "harness/measure/clock_loops.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/runs/counters.hpp"

namespace tare::harness {

/// The clock's resolution, in nanoseconds.
double measure_step(const detail::ClockInfo& clock);

/// A Variant's add_counters for a clock. It gives the cost of a read, the resolution, how long
/// a short piece of work takes beside how long its range says that it took, and how much of a
/// profile is misattributed, on several workloads and at worst.
std::function<void(Counters&)> clock_counters(
    const std::function<std::unique_ptr<RecorderSubject>()>& make, const ClockLoops& loops);

}  // namespace tare::harness
