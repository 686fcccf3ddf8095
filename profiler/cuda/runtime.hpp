#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

/// Calling cudart without disturbing the program.
namespace tare::detail {

inline void check_cuda(cudaError_t error, const std::string& what) {
    if (error != cudaSuccess) {
        throw std::runtime_error{std::string{"tare: "}.append(what).append(": ") +
                                 cudaGetErrorString(error) + '.'};
    }
}

/// Why no GPU can be used; empty if one can.
inline std::string cuda_unavailable() {
    int count = 0;  // Without a driver it is left unwritten.
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary) {
        return "there is no NVIDIA driver, or it is too old for this CUDA runtime";
    }
    if (error == cudaErrorNoDevice || (error == cudaSuccess && count == 0)) {
        return "there is no CUDA device";
    }
    return error == cudaSuccess ? "" : cudaGetErrorString(error);
}

/// While any thread captures a graph, a call such as cudaEventQuery would invalidate it, even about
/// another stream. In this scope it does not. It starts the current device, so choose that first.
class BesideCaptures {
public:
    BesideCaptures() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
    BesideCaptures(const BesideCaptures&) = delete;
    BesideCaptures& operator=(const BesideCaptures&) = delete;
    ~BesideCaptures() { cudaThreadExchangeStreamCaptureMode(&mode_); }

private:
    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// The legacy stream counts while a blocking stream is captured, since to use it would fail both.
inline bool is_capturing(cudaStream_t stream) noexcept {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &status);
    return error == cudaErrorStreamCaptureImplicit ||
           (error == cudaSuccess && status != cudaStreamCaptureStatusNone);
}

}  // namespace tare::detail
