#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tare::detail {

/// A background thread that looks for work by itself, so that those who make the work need wake no
/// one. It takes no signal, and does not keep alive a process whose other threads have all exited.
class PollingThread {
public:
    /// `poll` returns how long to rest before it is called again. Throws as std::thread does.
    void start(const char* name, std::function<std::chrono::nanoseconds()> poll);
    /// Waits for the call that is running. It does nothing the second time.
    void stop() noexcept;

private:
    /// Returns false if it is to stop.
    bool rest(std::chrono::nanoseconds length);

    std::mutex mutex_;
    std::condition_variable stopping_;
    bool is_stopping_ = false;
    std::thread thread_;
};

}  // namespace tare::detail
