#pragma once

#include <cstdio>
#include <string_view>

#include "profiler/base/write_signals.hpp"

namespace tare::detail {

/// Prints one line on standard error.
inline void warn(std::string_view message, const char* cause = "") noexcept {
    const NoWriteSignals no_signals;
    static_cast<void>(std::fprintf(stderr, "tare: %.*s%s\n", static_cast<int>(message.size()),
                                   message.data(), cause));
}

/// For warnings that the host program does not expect. It prints the line only if standard error is
/// the file that the program started with, since the host may have reused descriptor 2 for another
/// file.
void warn_unless_redirected(std::string_view message) noexcept;

}  // namespace tare::detail
