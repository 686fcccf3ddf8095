#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace tare::detail {

/// A thread that never takes a signal meant for the program. Throws as std::thread does.
template <class Body>
std::thread start_quiet_thread(Body body) {
    // A thread inherits its mask.
    struct FullMask {
        sigset_t usual{};

        FullMask() {
            sigset_t all;
            sigfillset(&all);
            sigdelset(&all, SIGBUS);  // A fault whose signal is blocked ends the process.
            pthread_sigmask(SIG_SETMASK, &all, &usual);
        }
        ~FullMask() { pthread_sigmask(SIG_SETMASK, &usual, nullptr); }
    };
    const FullMask mask;
    return std::thread{std::move(body)};
}

}  // namespace tare::detail
