// tare::nvtx in a build without the toolkit.

#include <stdexcept>

#include <tare/nvtx.hpp>

tare::Mode tare::nvtx_mode() {
    throw std::runtime_error{
        "tare: this build has no NVTX mode. Install the CUDA Toolkit, which has NVTX's headers, "
        "and build tare with -DTARE_CUDA=ON."};
}
