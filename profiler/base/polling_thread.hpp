#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tare::detail {

/// A background thread that polls for work, so that producers need not wake it. It takes no signal,
/// and does not keep alive a process whose other threads have all exited.
class PollingThread {
public:
    /// Returns how long to sleep before the next poll.
    using Poll = std::function<std::chrono::nanoseconds()>;

    /// Throws as std::thread does.
    void start(const char* name, Poll poll);
    /// For a thread that will not have the host's descriptors. The host's exit handlers need those,
    /// so another polling thread must run meanwhile, which can end the process.
    void start_apart(const char* name, Poll poll);

    [[nodiscard]] bool is_this_thread() const noexcept { return id_ == std::this_thread::get_id(); }
    /// Wakes the thread early.
    void wake() noexcept;
    /// Has the thread run `job` between two polls, waits for it, and passes on what it throws. One
    /// thread at a time may call this.
    void run(const std::function<void()>& job);
    /// Waits for the call that is running. It does nothing the second time.
    void stop() noexcept;

    /// Polling threads that start later get the CPUs and the scheduling policy that the calling
    /// thread has now. Otherwise each inherits those of its starter, which may be pinned by then.
    static void schedule_like_this_thread() noexcept;

private:
    void launch(const char* name, Poll poll, bool may_end_process);
    /// Returns false if it is to stop.
    bool rest(std::chrono::nanoseconds length);

    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_woken_ = false;
    bool is_stopping_ = false;
    const std::function<void()>* job_ = nullptr;
    std::exception_ptr job_failure_;
    std::atomic<std::thread::id> id_;
    std::thread thread_;
};

}  // namespace tare::detail
