#include "profiler/control/checkpoints.hpp"

#include <unistd.h>

#include <algorithm>

#include <tare/detail/shipped.hpp>

#include "profiler/base/warn.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

void Checkpoints::start(Epoch epoch, TracePath& path) {
    thread_.start("tare checkpoint", [this, epoch, &path] { return save(epoch, path); });
    process_ = getpid();
}

void Checkpoints::stop() noexcept {
    if (process_ == getpid()) {
        thread_.stop();
    }
}

std::chrono::nanoseconds Checkpoints::save(Epoch epoch, TracePath& path) noexcept {
    const auto began = std::chrono::steady_clock::now();
    try {
        const std::shared_ptr<const RecordedBlocks> blocks =
            snapshot_session(shipped_channel, epoch);
        if (blocks != nullptr && !blocks->counted_threads.empty()) {
            path.save_as_own(make_trace(blocks));
        }
    } catch (const std::exception& error) {
        if (!std::exchange(has_warned_, true)) {
            warn(error.what());
        }
    }
    // A large profile or a slow disk gets a fiftieth of the time at most.
    return std::max<std::chrono::nanoseconds>(std::chrono::seconds{1},
                                              50 * (std::chrono::steady_clock::now() - began));
}

}  // namespace tare::detail
