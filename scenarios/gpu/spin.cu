#include "scenarios/gpu/spin.hpp"

namespace tare::scenarios {
namespace {

__device__ std::uint64_t device_time() {
    std::uint64_t now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(std::uint64_t nanoseconds) {
    const std::uint64_t start = device_time();
    while (device_time() - start < nanoseconds) {
    }
}

}  // namespace

cudaError_t launch_spin(cudaStream_t stream, std::uint64_t nanoseconds) {
    spin<<<1, 1, 0, stream>>>(nanoseconds);
    return cudaGetLastError();
}

}  // namespace tare::scenarios
