#pragma once

#include <memory>
#include <mutex>

#include <tare/detail/cursor.hpp>

#include "profiler/record/setup.hpp"
#include "profiler/trace/trace_data.hpp"

namespace tare::detail {

/// A recording while it runs. Guarded by `session_mutex`.
struct Session {
    Setup setup;
    Anchor start;
    std::shared_ptr<TraceData> trace;
    Cursor* writers = nullptr;

    void add(Cursor& cursor) noexcept;
    /// Also shuts the cursor's hot path and takes over its counts of what was dropped.
    void remove(Cursor& cursor) noexcept;
};

/// Taken to start, to stop, and when a thread joins, refills or exits; never for a plain event.
extern constinit std::mutex session_mutex;

/// Throws std::logic_error if `channel` is recording already.
Epoch start_session(Channel& channel, const Setup& setup);

/// Takes what the threads have published. Returns null if `epoch` has already been stopped.
std::shared_ptr<const TraceData> stop_session(Channel& channel, Epoch epoch) noexcept;

}  // namespace tare::detail
