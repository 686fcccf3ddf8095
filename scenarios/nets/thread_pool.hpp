#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tare::nets {

/// Runs numbered tasks in order of arrival. Its destructor waits for those that are left.
class ThreadPool {
public:
    /// `worker` counts this pool's threads from 0. It must not throw.
    using Run = std::function<void(std::size_t task, std::size_t worker)>;

    ThreadPool(std::size_t workers, Run run);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    void submit(std::size_t task);

private:
    void work(std::size_t worker);

    Run run_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<std::size_t> queue_;
    bool is_closing_ = false;
    std::vector<std::jthread> threads_;
};

}  // namespace tare::nets
