#pragma once

#include <filesystem>
#include <memory>

#include "profiler/analysis/loaded_trace.hpp"

/// The reader of each kind of file that is loaded whole.
namespace tare::detail {

/// Throws std::runtime_error with the place and the likely cause.
std::shared_ptr<const LoadedTrace> read_chrome_trace(const std::filesystem::path& path);

/// The SQLite file of Nsight Systems or of nvprof. Throws std::runtime_error with the likely cause.
std::shared_ptr<const LoadedTrace> read_gpu_capture(const std::filesystem::path& path);

}  // namespace tare::detail
