#pragma once

#include <memory>
#include <vector>

#include "profiler/analysis/native/recording_beside.hpp"
#include "profiler/analysis/perf/perf_samples.hpp"

namespace tare::detail {

/// Puts each of perf's samples among the ranges of its process and thread, by its time. A process
/// that has samples and no trace gets a trace of those alone. The traces must be of this machine
/// since its last boot.
std::vector<ProcessTrace> join_functions(std::vector<ProcessTrace> traces, PerfSamples samples);

}  // namespace tare::detail
