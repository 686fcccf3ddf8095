#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "profiler/tracer/net_dump.hpp"

namespace tare::detail {

/// Writes a tracer's dumps in order, on a thread of its own. One that fails stays first in the
/// queue, and is tried again when the next is due.
class DumpQueue {
public:
    explicit DumpQueue(NetDescription net);
    DumpQueue(const DumpQueue&) = delete;
    DumpQueue& operator=(const DumpQueue&) = delete;
    ~DumpQueue();

    /// With no `events`, it only has a failed dump tried again.
    void add(std::filesystem::path path, std::shared_ptr<const RecordedBlocks> events);
    /// Of the events that are waiting.
    [[nodiscard]] std::size_t bytes() const;
    /// Waits until all is written, or throws std::runtime_error with the failure.
    void flush();

    [[nodiscard]] const NetDescription& net() const { return net_; }

private:
    struct Dump {
        std::filesystem::path path;
        std::shared_ptr<const RecordedBlocks> events;
        std::size_t bytes;
    };

    void serve();
    /// Returns why it failed, or nothing.
    [[nodiscard]] std::string write(const Dump& dump) const;

    const NetDescription net_;
    mutable std::mutex mutex_;  ///< Never held while a file is written.
    std::condition_variable changed_;
    std::deque<Dump> waiting_;
    std::size_t bytes_ = 0;
    std::uint64_t requests_ = 0;
    std::uint64_t served_ = 0;  ///< The request that the last finished round of writing began at.
    std::string failure_;
    bool is_flushing_ = false;
    bool is_closing_ = false;
    std::thread thread_;
};

}  // namespace tare::detail
