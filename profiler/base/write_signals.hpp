#pragma once

#include <pthread.h>

#include <csignal>
#include <ctime>
#include <initializer_list>

#include "profiler/base/keep_errno.hpp"

namespace tare::detail {

/// A write to a pipe with no reader, or past the limit on a file's size, raises a signal that ends
/// the process. In this scope it only fails. The host's handlers and its other threads are left
/// alone.
class NoWriteSignals {
public:
    NoWriteSignals() noexcept {
        sigset_t pending;
        sigpending(&pending);
        sigemptyset(&held_);
        for (const int signal : {SIGPIPE, SIGXFSZ}) {
            // One that is pending already is the host's, and is blocked.
            if (sigismember(&pending, signal) == 0) {
                sigaddset(&held_, signal);
            }
        }
        pthread_sigmask(SIG_BLOCK, &held_, &usual_);
    }
    NoWriteSignals(const NoWriteSignals&) = delete;
    NoWriteSignals& operator=(const NoWriteSignals&) = delete;
    ~NoWriteSignals() {
        const KeepErrno keep_errno;
        constexpr timespec no_wait{};
        while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
        }
        pthread_sigmask(SIG_SETMASK, &usual_, nullptr);
    }

private:
    sigset_t held_{};
    sigset_t usual_{};
};

}  // namespace tare::detail
