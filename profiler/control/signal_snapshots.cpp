#include "profiler/control/signal_snapshots.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include <fmt/format.h>

#include <tare/detail/shipped.hpp>
#include <tare/trace.hpp>

#include "profiler/base/quiet_thread.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/control/trace_path.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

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

void save_snapshot(const std::filesystem::path& trace_path, int number) {
    const auto data =
        snapshot_session(shipped_channel, Shipped::live(), false);  // A device may be what hangs.
    if (data == nullptr) {
        throw std::runtime_error{"nothing is recording"};
    }
    if (data->setup.file_block_bytes > 0 && !data->setup.keeps_newest) {
        throw std::runtime_error{
            "the .tare file has all that was recorded, and can be read at any time"};
    }
    const std::string path = with_infix(trace_path, fmt::format("snapshot-{}", number));
    make_trace(data).save(path);
    warn("saved " + path);
}

/// Each request wakes it once, and so does the end.
void serve(std::filesystem::path (*path)()) {
    for (int number = 1;;) {
        if (sem_wait(&wake) != 0) {
            continue;
        }
        if (number > requests) {
            return;
        }
        try {
            const int own = number++;
            save_snapshot(path(), own);
        } catch (const std::exception& error) {
            warn(fmt::format("no snapshot: {}", error.what()));
        }
    }
}

/// After pthread_exit in main, a process lasts as long as any thread does, so ours must go.
void finish_with_main_thread() noexcept {
    pthread_key_t key{};
    if (gettid() == getpid() && pthread_key_create(&key, [](void*) { finish_snapshots(); }) == 0) {
        pthread_setspecific(key, &wake);
    }
}

}  // namespace

void snapshot_on_signal(int signal, std::filesystem::path (*path)()) noexcept {
    sem_init(&wake, 0, 0);
    try {
        immortal<Server>().thread = start_quiet_thread([path] { serve(path); });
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
