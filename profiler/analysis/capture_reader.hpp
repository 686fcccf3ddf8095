#pragma once

#include <filesystem>
#include <memory>

#include "profiler/analysis/loaded_trace.hpp"

namespace tare::detail {

/// The SQLite file of Nsight Systems or of nvprof. Throws std::runtime_error with the likely cause.
std::shared_ptr<const LoadedTrace> read_gpu_capture(const std::filesystem::path& path);

}  // namespace tare::detail
