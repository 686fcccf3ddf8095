#pragma once

#include <cstdio>
#include <string_view>

#include "profiler/base/write_signals.hpp"

namespace tare::detail {

/// Prints one line on standard error.
inline void warn(std::string_view message) noexcept {
    const NoWriteSignals no_signals;
    static_cast<void>(
        std::fprintf(stderr, "tare: %.*s\n", static_cast<int>(message.size()), message.data()));
}

}  // namespace tare::detail
