#pragma once

#include <filesystem>
#include <memory>

#include "profiler/analysis/loaded_trace.hpp"

namespace tare::detail {

/// Throws std::runtime_error with the place and the likely cause.
std::shared_ptr<const LoadedTrace> read_chrome_trace(const std::filesystem::path& path);

}  // namespace tare::detail
