#pragma once

#include "harness/runs/run.hpp"

namespace tare::harness {

/// Pins the calling thread to the CPU that it is on, puts the process into the state in which rows
/// are measured, and describes the build and the machine.
Context prepare_machine();

}  // namespace tare::harness
