#include "scenarios/nets/thread_pool.hpp"

#include <tare/recording.hpp>

namespace tare::nets {

ThreadPool::ThreadPool(std::size_t workers, Run run) : run_{std::move(run)} {
    threads_.reserve(workers);
    for (std::size_t worker = 0; worker < workers; ++worker) {
        threads_.emplace_back([this, worker] { work(worker); });
    }
}

ThreadPool::~ThreadPool() {
    const std::lock_guard lock{mutex_};
    is_closing_ = true;
    wake_.notify_all();
}

void ThreadPool::submit(std::size_t task) {
    {
        const std::lock_guard lock{mutex_};
        queue_.push_back(task);
    }
    wake_.notify_one();
}

void ThreadPool::work(std::size_t worker) {
    set_thread_name("net worker");
    for (;;) {
        std::unique_lock lock{mutex_};
        wake_.wait(lock, [this] { return !queue_.empty() || is_closing_; });
        if (queue_.empty()) {
            return;
        }
        const std::size_t task = queue_.front();
        queue_.pop_front();
        lock.unlock();
        run_(task, worker);
    }
}

}  // namespace tare::nets
