#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace tare::detail {

/// A thread inherits its mask, so one that is started in this scope never takes a signal that is
/// meant for the program.
class QuietSignals {
public:
    QuietSignals() noexcept {
        sigset_t all;
        sigfillset(&all);
        sigdelset(&all, SIGBUS);  // A fault whose signal is blocked ends the process.
        pthread_sigmask(SIG_SETMASK, &all, &usual_);
    }
    QuietSignals(const QuietSignals&) = delete;
    QuietSignals& operator=(const QuietSignals&) = delete;
    ~QuietSignals() { pthread_sigmask(SIG_SETMASK, &usual_, nullptr); }

private:
    sigset_t usual_{};
};

/// Throws as std::thread does.
template <class Body>
std::thread start_quiet_thread(Body body) {
    const QuietSignals quiet;
    return std::thread{std::move(body)};
}

}  // namespace tare::detail
