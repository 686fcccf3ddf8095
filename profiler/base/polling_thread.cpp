#include "profiler/base/polling_thread.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <chrono>

#include "profiler/base/quiet_thread.hpp"

namespace tare::detail {
namespace {

constinit std::atomic<nlink_t> polling_threads{0};
/// Those that are starting or polling, and so may hold a lock of the host's allocator.
constinit std::atomic<int> working_threads{0};
constinit std::atomic<int> forks_under_way{0};

/// Not every allocator unlocks itself in a child, and a host with one thread of its own need not
/// have one that does. The wait is short, because a poll may be waiting for the disk.
void pause_for_fork() noexcept {
    ++forks_under_way;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{100};
    while (working_threads > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::microseconds{20});
    }
}

void forget_threads_in_child() noexcept {
    polling_threads = 0;
    working_threads = 0;
    forks_under_way = 0;
}

std::chrono::nanoseconds poll_unless_forking(
    const std::function<std::chrono::nanoseconds()>& poll) {
    ++working_threads;
    const std::chrono::nanoseconds rest =
        forks_under_way == 0 ? poll() : std::chrono::milliseconds{1};
    --working_threads;
    return rest;
}

/// After pthread_exit in main, a process lasts as long as any thread does.
bool have_all_others_exited() noexcept {
    struct stat tasks{};
    // A folder has two links of its own, and the main thread stays listed. Its exit takes its `exe`
    // away.
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink <= 2 + 1 + polling_threads &&
           access("/proc/self/exe", F_OK) != 0 && access("/proc/thread-self/exe", F_OK) == 0;
}

}  // namespace

void PollingThread::start(const char* name, std::function<std::chrono::nanoseconds()> poll) {
    [[maybe_unused]] static const int added =
        pthread_atfork(pause_for_fork, [] { --forks_under_way; }, forget_threads_in_child);
    const std::lock_guard lock{mutex_};
    thread_ = start_quiet_thread([this, name, poll = std::move(poll)] {
        pthread_setname_np(pthread_self(), name);
        ++polling_threads;
        bool goes_on = rest({});
        --working_threads;
        constexpr std::chrono::milliseconds between_checks{100};
        for (auto checked = std::chrono::steady_clock::now(); goes_on;) {
            goes_on = rest(poll_unless_forking(poll));
            if (const auto now = std::chrono::steady_clock::now(); now - checked > between_checks) {
                goes_on = goes_on && !have_all_others_exited();
                checked = now;
            }
        }
        --polling_threads;
    });
    ++working_threads;  // Until its first rest, which waits for the lock held here.
}

bool PollingThread::rest(std::chrono::nanoseconds length) {
    std::unique_lock lock{mutex_};
    if (length.count() > 0) {
        stopping_.wait_for(lock, length, [this] { return is_stopping_; });
    }
    return !is_stopping_;
}

void PollingThread::stop() noexcept {
    {
        const std::lock_guard lock{mutex_};
        is_stopping_ = true;
    }
    stopping_.notify_all();
    if (thread_.joinable()) {
        // The last thread of a process runs its exit handlers.
        thread_.get_id() != std::this_thread::get_id() ? thread_.join() : thread_.detach();
    }
}

}  // namespace tare::detail
