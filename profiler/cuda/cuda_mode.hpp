#pragma once

#include <tare/cuda.hpp>

#include "profiler/cuda/timed_device.hpp"

namespace tare::detail {

/// cuda_mode(), with the host's time as `now` gives it.
Mode cuda_mode_with(std::vector<int> devices, HostClock now);

}  // namespace tare::detail
