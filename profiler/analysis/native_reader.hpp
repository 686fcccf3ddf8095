#pragma once

#include <filesystem>
#include <memory>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// By its first bytes.
bool is_native_trace(const std::filesystem::path& path);

/// It keeps the file open, and reads the events anew at each visit. Throws std::runtime_error if
/// nothing of the file can be used.
std::shared_ptr<const TraceSource> open_native_trace(const std::filesystem::path& path);

}  // namespace tare::detail
