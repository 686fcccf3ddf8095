#include "profiler/control/signal_snapshots.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include <fmt/format.h>

#include <tare/detail/block_source.hpp>

#include "profiler/base/quiet_thread.hpp"
#include "profiler/base/warn.hpp"

namespace tare::detail {
namespace {

// A handler may do almost nothing, so it only wakes a thread.
sem_t wake;
constinit std::atomic<int> requests{0};
/// The process that has the thread, or 0. A forked child does not.
constinit std::atomic<pid_t> serving{0};

struct Server {
    std::thread thread;
};

/// The snapshot thread. Each request wakes it once, and so does finish_snapshots().
void serve(SaveSnapshot save) {
    for (int number = 1;;) {
        if (sem_wait(&wake) != 0) {
            continue;
        }
        if (number > requests) {
            return;
        }
        try {
            warn_unless_redirected("saved " + save(number++).string());
        } catch (const std::exception& error) {
            warn_unless_redirected(fmt::format("no snapshot: {}", error.what()));
        }
    }
}

/// After pthread_exit in main, a process lasts as long as any thread does, so this thread must end.
void finish_with_main_thread() noexcept {
    pthread_key_t key{};
    if (gettid() == getpid() && pthread_key_create(&key, [](void*) { finish_snapshots(); }) == 0) {
        pthread_setspecific(key, &wake);
    }
}

}  // namespace

void snapshot_on_signal(int signal, SaveSnapshot save) noexcept {
    sem_init(&wake, 0, 0);
    try {
        immortal<Server>().thread = start_quiet_thread([save] { serve(save); });
        serving = getpid();
        finish_with_main_thread();
        struct sigaction action{};
        action.sa_flags = SA_RESTART;
        action.sa_handler = [](int) {
            const int saved = errno;
            ++requests;
            sem_post(&wake);
            errno = saved;
        };
        sigaction(signal, &action, nullptr);
    } catch (const std::exception&) {
        warn("TARE_SNAPSHOT_SIGNAL is ignored: no thread could be started for it.");
    }
}

void finish_snapshots() noexcept {
    if (serving.exchange(0) == getpid()) {
        sem_post(&wake);
        immortal<Server>().thread.join();
    }
}

}  // namespace tare::detail
