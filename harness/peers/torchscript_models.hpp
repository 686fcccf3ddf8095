#pragma once

#include "scenarios/workload.hpp"

/// Our scenarios, with the same inputs and weights, as TorchScript's own interpreter runs them.
/// Each throws std::runtime_error if its first output is not our scenario's.
namespace tare::harness {

scenarios::Workload make_torchscript_deep_wide();
scenarios::Workload make_torchscript_lstm();

}  // namespace tare::harness
