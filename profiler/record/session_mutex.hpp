#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>

#include <tare/detail/own_pages.hpp>

namespace tare::detail {

/// A mutex that can say whether the caller holds it.
class OwnedMutex {
public:
    void lock() noexcept {
        mutex_.lock();
        owner_.store(pthread_self(), std::memory_order_relaxed);
    }
    void unlock() noexcept {
        owner_.store({}, std::memory_order_relaxed);
        mutex_.unlock();
    }
    /// Relaxed: only this thread ever stores its own id.
    [[nodiscard]] bool is_held_by_this_thread() const noexcept {
        return owner_.load(std::memory_order_relaxed) == pthread_self();
    }

private:
    std::mutex mutex_;
    std::atomic<pthread_t> owner_{};
};

/// Taken to start, to stop, and when a thread joins, refills or exits; never for a plain event.
/// Nothing under it calls the host's code, not even its allocator.
extern constinit OnOwnPages<OwnedMutex> session_mutex_pages;
inline constexpr OwnedMutex& session_mutex = session_mutex_pages.value;

}  // namespace tare::detail
