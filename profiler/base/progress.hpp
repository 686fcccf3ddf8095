#pragma once

#include <cstdint>

namespace tare::detail {

/// Trace readers call it periodically with the fraction of the current file read so far.
using ProgressListener = void (*)(double share);

/// Sets the process-wide listener. Null, the default, disables it.
void listen_to_progress(ProgressListener listener) noexcept;
void report_progress(std::uint64_t done, std::uint64_t total);

}  // namespace tare::detail
