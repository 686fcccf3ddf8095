#pragma once

#include <chrono>

#include <fmt/format.h>

#include "profiler/base/progress.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::cli {

/// While this object lives, a terminal shows the progress of reads that take over two seconds.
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

}  // namespace tare::cli
