// tare::cuda in a build without the toolkit.

#include <stdexcept>

#include <tare/cuda.hpp>

namespace tare {
namespace {

[[noreturn]] void refuse() {
    throw std::runtime_error{
        "tare: this build has no CUDA mode. Install the CUDA Toolkit, and build tare with "
        "-DTARE_CUDA=ON."};
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it.
Mode cuda_mode(std::vector<int> /*devices*/) { refuse(); }

void set_cuda_stream(CUstream_st* /*stream*/) noexcept {}

void set_cuda_timing(bool /*is_on*/) noexcept {}

void reset_cuda_peak_memory() { refuse(); }

}  // namespace tare
