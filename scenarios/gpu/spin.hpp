#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace tare::scenarios {

/// Launches one thread that runs for at least `nanoseconds` by the device's own timer.
cudaError_t launch_spin(cudaStream_t stream, std::uint64_t nanoseconds);

}  // namespace tare::scenarios
