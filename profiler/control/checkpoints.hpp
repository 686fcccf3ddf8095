#pragma once

#include <sys/types.h>

#include <chrono>

#include <tare/detail/cursor.hpp>

#include "profiler/base/polling_thread.hpp"
#include "profiler/control/trace_path.hpp"

namespace tare::detail {

/// Saves a sampled run again and again, so that a process that is killed leaves its profile as it
/// was a moment before.
class Checkpoints {
public:
    /// `path` is not to be changed until stop(). Throws as std::thread does.
    void start(Epoch epoch, TracePath& path);
    /// It does nothing in a forked child, which has no such thread, nor if it never started.
    void stop() noexcept;

private:
    /// Returns how long to wait for the next.
    std::chrono::nanoseconds save(Epoch epoch, TracePath& path) noexcept;

    pid_t process_ = 0;
    bool has_warned_ = false;
    PollingThread thread_;
};

}  // namespace tare::detail
