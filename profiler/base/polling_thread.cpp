#include "profiler/base/polling_thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <utility>

#include "profiler/base/quiet_thread.hpp"

namespace tare::detail {
namespace {

constinit std::atomic<nlink_t> polling_threads{0};
/// Threads that are starting or polling, and so may hold a lock of the host's allocator.
constinit std::atomic<int> working_threads{0};
constinit std::atomic<int> forks_under_way{0};

struct Scheduling {
    cpu_set_t cpus;
    int policy;
    sched_param priority;
};
constinit std::optional<Scheduling> chosen_scheduling;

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

/// After the handlers that take tare's locks, so that the pause comes before those. A first range
/// could not add these: it would wait for a fork whose child then has them half added.
[[gnu::constructor(102)]] void pause_for_forks() noexcept {
    pthread_atfork(pause_for_fork, [] { --forks_under_way; }, forget_threads_in_child);
}

/// `pauses` counts the polls that have been put off in a row. Forks that overlap without end come
/// from several threads, so their host has an allocator that needs no pause.
std::chrono::nanoseconds poll_unless_forking(const PollingThread::Poll& poll, int& pauses) {
    constexpr int most_pauses = 100;
    ++working_threads;
    pauses = forks_under_way > 0 ? std::min(pauses + 1, most_pauses) : 0;
    const std::chrono::nanoseconds rest =
        pauses == 0 || pauses == most_pauses ? poll() : std::chrono::milliseconds{1};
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

/// As the C library does when the last thread exits.
void end_process_if_orphaned() noexcept {
    static constinit std::atomic<bool> is_ending{false};
    if (have_all_others_exited() && !is_ending.exchange(true)) {
        std::exit(EXIT_SUCCESS);
    }
}

}  // namespace

void PollingThread::schedule_like_this_thread() noexcept {
    Scheduling own{.cpus = {}, .policy = sched_getscheduler(0), .priority = {}};
    if (sched_getaffinity(0, sizeof(own.cpus), &own.cpus) == 0 &&
        sched_getparam(0, &own.priority) == 0 && !chosen_scheduling) {
        chosen_scheduling = own;
    }
}

void PollingThread::start(const char* name, Poll poll) { launch(name, std::move(poll), true); }

void PollingThread::start_apart(const char* name, Poll poll) {
    launch(name, std::move(poll), false);
}

void PollingThread::launch(const char* name, Poll poll, bool may_end_process) {
    const std::lock_guard lock{mutex_};
    thread_ = start_quiet_thread([this, name, may_end_process, poll = std::move(poll)] {
        pthread_setname_np(pthread_self(), name);
        id_ = std::this_thread::get_id();
        ++polling_threads;
        bool goes_on = rest({});
        --working_threads;
        constexpr std::chrono::milliseconds between_checks{100};
        int pauses = 0;
        for (auto checked = std::chrono::steady_clock::now(); goes_on;) {
            goes_on = rest(poll_unless_forking(poll, pauses));
            if (const auto now = std::chrono::steady_clock::now();
                goes_on && may_end_process && now - checked > between_checks) {
                end_process_if_orphaned();
                checked = now;
            }
        }
        --polling_threads;
    });
    ++working_threads;  // Until its first rest, which waits for the lock held here.
    if (chosen_scheduling) {
        const auto& [cpus, policy, priority] = *chosen_scheduling;
        pthread_setaffinity_np(thread_.native_handle(), sizeof(cpus), &cpus);
        pthread_setschedparam(thread_.native_handle(), policy, &priority);
    }
}

bool PollingThread::rest(std::chrono::nanoseconds length) {
    std::unique_lock lock{mutex_};
    if (length.count() > 0) {
        changed_.wait_for(lock, length,
                          [this] { return is_woken_ || is_stopping_ || job_ != nullptr; });
    }
    is_woken_ = false;
    if (const std::function<void()>* const job = job_) {
        lock.unlock();
        ++working_threads;
        try {
            (*job)();
        } catch (...) {
            job_failure_ = std::current_exception();
        }
        --working_threads;
        lock.lock();
        job_ = nullptr;
        changed_.notify_all();
    }
    return !is_stopping_;
}

void PollingThread::wake() noexcept {
    const std::lock_guard lock{mutex_};
    is_woken_ = true;
    changed_.notify_all();
}

void PollingThread::run(const std::function<void()>& job) {
    std::unique_lock lock{mutex_};
    job_ = &job;
    changed_.notify_all();
    changed_.wait(lock, [this] { return job_ == nullptr; });
    lock.unlock();
    if (const std::exception_ptr failure = std::exchange(job_failure_, nullptr)) {
        std::rethrow_exception(failure);
    }
}

void PollingThread::stop() noexcept {
    {
        const std::lock_guard lock{mutex_};
        is_stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) {
        // It may be this thread that is ending the process.
        thread_.get_id() != std::this_thread::get_id() ? thread_.join() : thread_.detach();
        id_ = std::thread::id{};
    }
}

}  // namespace tare::detail
