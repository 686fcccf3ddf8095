#pragma once

#include <functional>
#include <vector>

#include "harness/runs/context.hpp"

namespace tare::harness {

/// The CPUs that the process could run on before any pinning.
const std::vector<int>& usable_cpus();
/// Returns whether the calling thread is now held to `cpu`.
bool pin_thread(int cpu);
/// Calls `start` with the calling thread's pin lifted. A program that is started from a pinned
/// thread inherits the pin, and would find that the machine has one CPU.
void start_programs(const std::function<void()>& start);
/// Calls `start`. The threads that it makes get the other CPUs, if there are any, unless they are
/// to `share_this_cpu`.
void start_threads(bool share_this_cpu, const std::function<void()>& start);

/// Pins the calling thread to the CPU that it is on, puts the process into the state in which rows
/// are measured, and describes the build and the machine.
Context prepare_machine();

}  // namespace tare::harness
