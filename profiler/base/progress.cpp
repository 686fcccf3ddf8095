#include "profiler/base/progress.hpp"

#include <algorithm>
#include <atomic>

namespace tare::detail {
namespace {

constinit std::atomic<ProgressListener> progress_listener{nullptr};

}  // namespace

void listen_to_progress(ProgressListener listener) noexcept { progress_listener = listener; }

void report_progress(std::uint64_t done, std::uint64_t total) {
    if (const ProgressListener listener = progress_listener; listener != nullptr && total > 0) {
        listener(std::min(1.0, static_cast<double>(done) / static_cast<double>(total)));
    }
}

}  // namespace tare::detail
