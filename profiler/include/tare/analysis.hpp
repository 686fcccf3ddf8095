#pragma once

// Link tare::analysis for this header.

#include <filesystem>

#include <tare/summary.hpp>
#include <tare/trace.hpp>

namespace tare {

/// Reads a `.tare` file, which stays open while the trace lasts; a Chrome trace, plain or gzipped,
/// from tare or another tool; or the SQLite file of Nsight Systems or nvprof. If the run that was
/// to write `path` has not finished, it reads that run's recording instead. Throws
/// std::runtime_error with the path, the position and the likely cause.
Trace load_trace(const std::filesystem::path& path);

}  // namespace tare
