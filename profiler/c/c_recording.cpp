// The calls of <tare/tare.h> that start, stop and save.

#include <mutex>
#include <optional>
#include <stdexcept>

#include <tare/detail/pages.hpp>
#include <tare/recording.hpp>
#include <tare/tare.h>

#include "profiler/record/thread_state.hpp"

namespace tare::detail {
namespace {

struct CRecording {
    std::mutex mutex;
    std::optional<Recording> running;
    std::optional<Trace> stopped;
};

/// No exception may reach a caller in C.
int status_of(auto action) noexcept {
    try {
        action(immortal<CRecording>());
        return 0;
    } catch (const std::exception& error) {
        if (ThreadState* const thread = this_thread_state()) {
            std::string_view cause = error.what();
            cause.remove_prefix(cause.starts_with("tare: ") ? 6 : 0);
            thread->last_error = intern(cause).data;
        }
        return -1;
    }
}

void start_for_c(CRecording& own) {
    const std::lock_guard lock{own.mutex};
    if (own.running) {
        throw std::logic_error{"a recording is already running. Call tare_stop() first."};
    }
    own.running.emplace();
    own.stopped.reset();
}

void stop_for_c(CRecording& own) {
    const std::lock_guard lock{own.mutex};
    if (!own.running) {
        throw std::logic_error{"there is nothing to stop: tare_start() has started no recording."};
    }
    own.stopped = own.running->stop();
    own.running.reset();
}

Trace trace_for_c(CRecording& own) {
    const std::lock_guard lock{own.mutex};
    if (own.running) {
        return own.running->snapshot();
    }
    if (!own.stopped) {
        throw std::logic_error{"there is nothing to save: tare_start() has started no recording."};
    }
    return *own.stopped;
}

}  // namespace
}  // namespace tare::detail

int tare_start() noexcept { return status_of(tare::detail::start_for_c); }

int tare_stop() noexcept { return status_of(tare::detail::stop_for_c); }

int tare_save(const char* path) noexcept {
    return tare::detail::status_of([path](tare::detail::CRecording& own) {
        trace_for_c(own).save(path != nullptr ? path : "");
    });
}

const char* tare_last_error() noexcept {
    const tare::detail::ThreadState* const thread = tare::detail::existing_thread_state();
    return thread != nullptr ? thread->last_error : "";
}
