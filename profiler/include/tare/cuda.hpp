#pragma once

// Link tare::cuda for this header. It needs none of CUDA's.

#include <vector>

#include <tare/recording.hpp>

struct CUstream_st;  // NOLINT(readability-identifier-naming): a cudaStream_t points to one.

namespace tare {

/// For Options::mode: also times each range on its thread's stream, if that is on one of
/// `devices`. By default that is the calling thread's current device. Throws std::runtime_error
/// with the cause if there is no driver or no such device, or tare was built without CUDA.
Mode cuda_mode(std::vector<int> devices = {});

/// The stream, of the current device, for the ranges that this thread begins from now on. It must
/// outlast them. Null, the default, is the default stream of whichever device is then current.
void set_cuda_stream(CUstream_st* stream) noexcept;

/// Whether the ranges that this thread begins from now on are timed on a device. While it is off,
/// they make no call of CUDA. At first they are timed if the thread has a current context, or has
/// called cuda_mode() or set_cuda_stream().
void set_cuda_timing(bool is_on) noexcept;

/// Lowers the current device's peak of pool memory, which kernel reports show, to what is in use.
/// Throws as cuda_mode() does.
void reset_cuda_peak_memory();

}  // namespace tare
