#pragma once

#include <cstdint>

namespace tare::detail {

/// The readers call it now and then, with the share of the present file that they have read.
using ProgressListener = void (*)(double share);

/// For the whole process. Null, as at first, is none.
void listen_to_progress(ProgressListener listener) noexcept;
void report_progress(std::uint64_t done, std::uint64_t total);

}  // namespace tare::detail
