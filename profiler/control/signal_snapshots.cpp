#include "profiler/control/signal_snapshots.hpp"

#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <thread>

#include <fmt/core.h>

#include <tare/detail/shipped.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/formats/trace_format.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

// A handler may do almost nothing, so it only wakes a thread.
sem_t requests;

void save_snapshot(std::string path, int number) {
    const auto data = snapshot_session(shipped_channel, Shipped::live());
    if (data == nullptr) {
        throw std::runtime_error{"nothing is recording"};
    }
    path.insert(path.size() - format_of(path).extension.size(),
                fmt::format(".snapshot-{}", number));
    make_trace(data).save(path);
    warn("saved " + path);
}

[[noreturn]] void serve(const std::string& path) {
    for (int number = 1;;) {
        try {
            if (sem_wait(&requests) == 0) {
                save_snapshot(path, number++);
            }
        } catch (const std::exception& error) {
            warn(fmt::format("no snapshot: {}", error.what()));
        }
    }
}

}  // namespace

void snapshot_on_signal(int signal, const std::filesystem::path& path) noexcept {
    sem_init(&requests, 0, 0);
    // The thread inherits a full mask, so that it never takes a signal meant for the program.
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    try {
        std::thread{serve, path.string()}.detach();
        struct sigaction action{};
        action.sa_flags = SA_RESTART;
        action.sa_handler = [](int) {
            const int saved = errno;
            sem_post(&requests);
            errno = saved;
        };
        sigaction(signal, &action, nullptr);
    } catch (const std::exception&) {
        warn("TARE_SNAPSHOT_SIGNAL is ignored: no thread could be started for it.");
    }
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

}  // namespace tare::detail
