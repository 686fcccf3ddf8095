#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "profiler/cuda/device_context.hpp"
#include "profiler/cuda/device_intervals.hpp"
#include "profiler/cuda/event_pool.hpp"

namespace tare::detail {

/// Nanoseconds on CLOCK_MONOTONIC.
using HostClock = std::int64_t (*)() noexcept;

/// Times ranges on one device, each by a pair of events. Nothing here but the constructor and
/// intervals() waits for the device: a range is resolved when its events are next needed. Once
/// the program has reset the device, nothing more is resolved.
class TimedDevice {
public:
    /// An event on an idle stream, and the host's time for it. Elapsed times are floats of
    /// milliseconds, so a range is placed by an anchor that is at most a second older.
    struct Anchor {
        cudaEvent_t event = nullptr;
        std::int64_t host_ns = 0;
    };

    struct Range {
        std::uint64_t index = 0;
        cudaStream_t stream = nullptr;
        std::shared_ptr<Anchor> anchor{};  ///< Null if it has no events.
        cudaEvent_t start = nullptr;
        cudaEvent_t end = nullptr;
        std::int64_t begun_ns = 0;
        bool wants_peak = false;
    };

    /// Makes `device` current, warms it up and anchors it. It keeps the newest `most_intervals`.
    /// Throws std::runtime_error.
    TimedDevice(int device, std::size_t most_intervals, HostClock now);
    TimedDevice(const TimedDevice&) = delete;
    TimedDevice& operator=(const TimedDevice&) = delete;
    ~TimedDevice();

    // Both may throw std::bad_alloc.
    Range begin(cudaStream_t stream);
    void end(Range range);

    DeviceIntervals intervals(bool wait);

    [[nodiscard]] int device() const noexcept { return device_; }
    [[nodiscard]] const DeviceContext& context() const noexcept { return context_; }

private:
    /// Once it has run, a throw from the public constructor calls the destructor.
    TimedDevice(int device, std::size_t most_intervals, HostClock now, const std::string& failure);

    // These need the lock.
    /// Returns its index.
    std::uint64_t add_interval(cudaStream_t stream, DeviceTime::State state);
    DeviceInterval* find(std::uint64_t index) noexcept;
    bool renew_anchor(std::int64_t now_ns);
    bool resolve_oldest() noexcept;
    void release(Range& range) noexcept;
    void release(std::shared_ptr<Anchor>& anchor) noexcept;

    int device_;
    std::size_t most_intervals_;
    HostClock now_;
    DeviceContext context_;
    cudaStream_t idle_stream_ = nullptr;
    cudaMemPool_t memory_pool_ = nullptr;

    std::mutex mutex_;  ///< Not held while recording on the caller's stream, which may block.
    EventPool events_;
    std::shared_ptr<Anchor> anchor_;
    std::map<cudaStream_t, std::uint32_t> stream_numbers_;
    std::deque<Range> ended_;
    std::uint64_t resolved_ = 0;
    std::deque<DeviceInterval> intervals_;
    std::uint64_t first_ = 0;
};

}  // namespace tare::detail
