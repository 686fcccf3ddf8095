#pragma once

#include <filesystem>
#include <memory>

#include "profiler/decode/native/input_file.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Checks the file's first bytes.
bool is_native_trace(const std::filesystem::path& path);

/// Why a recording's file had no room, to follow "because". `failure` is an errno.
std::string cause_of_no_room(int failure);

/// It keeps the file open, and reads the events anew at each visit. Throws std::runtime_error if
/// nothing of the file can be used.
std::shared_ptr<const TraceSource> open_native_trace(InputFile file);

}  // namespace tare::detail
