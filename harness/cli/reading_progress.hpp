#pragma once

#include <chrono>

#include <fmt/format.h>

#include "harness/report/status_line.hpp"
#include "profiler/base/progress.hpp"

namespace tare::harness {

/// While it lives, work on traces that takes more than two seconds shows its progress on a
/// terminal.
class ReadingProgress {
public:
    ReadingProgress() {
        next_showing = std::chrono::steady_clock::now() + std::chrono::seconds{2};
        detail::listen_to_progress([](double share) {
            if (const auto now = std::chrono::steady_clock::now(); now >= next_showing) {
                next_showing = now + std::chrono::milliseconds{200};
                has_shown = true;
                StatusLine::show(fmt::format("reading the trace: {:.0f}%", 100 * share));
            }
        });
    }
    ReadingProgress(const ReadingProgress&) = delete;
    ReadingProgress& operator=(const ReadingProgress&) = delete;
    ~ReadingProgress() {
        detail::listen_to_progress(nullptr);
        if (has_shown) {
            StatusLine::show("");
        }
    }

private:
    static inline std::chrono::steady_clock::time_point next_showing;
    static inline bool has_shown = false;
};

}  // namespace tare::harness
