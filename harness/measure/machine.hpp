#pragma once

#include <vector>

#include "harness/runs/context.hpp"

namespace tare::harness {

/// The CPUs that the process could run on before any pinning.
const std::vector<int>& usable_cpus();
/// Returns whether the calling thread is now held to `cpu`.
bool pin_thread(int cpu);

/// Pins the calling thread to the CPU that it is on, puts the process into the state in which rows
/// are measured, and describes the build and the machine.
Context prepare_machine();

}  // namespace tare::harness
