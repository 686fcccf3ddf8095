#include "profiler/cuda/timed_device.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "profiler/cuda/runtime.hpp"

namespace tare::detail {
namespace {

using State = DeviceTime::State;

constexpr std::int64_t anchor_life_ns = 1'000'000'000;
constexpr std::size_t events_per_range = 3;  // Its own two, and perhaps an anchor.

cudaError_t elapsed_ns(std::int64_t& nanoseconds, cudaEvent_t from, cudaEvent_t to) noexcept {
    float milliseconds = 0;
    const cudaError_t error = cudaEventElapsedTime(&milliseconds, from, to);
    nanoseconds = std::llround(static_cast<double>(milliseconds) * 1e6);
    return error;
}

std::string failure_of(int device) {
    return std::string{"CUDA device "}.append(std::to_string(device)).append(" cannot be used");
}

}  // namespace

TimedDevice::TimedDevice(int device, std::size_t most_intervals, HostClock now,
                         const std::string& failure)
    : device_{device}, most_intervals_{most_intervals}, now_{now}, context_{device, failure} {}

TimedDevice::TimedDevice(int device, std::size_t most_intervals, HostClock now)
    : TimedDevice{device, most_intervals, now, failure_of(device)} {
    constexpr int warm_ups = 5;
    const std::string what = failure_of(device);
    const BesideCaptures beside_captures;
    check_cuda(cudaStreamCreateWithFlags(&idle_stream_, cudaStreamNonBlocking), what);
    if (cudaDeviceGetDefaultMemPool(&memory_pool_, device) != cudaSuccess) {
        memory_pool_ = nullptr;  // Some devices have no pools, and so no peak.
    }
    events_.fill_to(256);
    for (int round = 0; round <= warm_ups; ++round) {
        check_cuda(events_.spare() > 0 && renew_anchor(now_())
                       ? cudaEventSynchronize(anchor_->event)
                       : cudaGetLastError(),
                   what);
    }
}

TimedDevice::~TimedDevice() {
    if (const DeviceContext::Scope on_device{context_}; on_device && idle_stream_ != nullptr) {
        const BesideCaptures beside_captures;
        events_.destroy();
        cudaStreamDestroy(idle_stream_);
    }
}

std::uint64_t TimedDevice::add_interval(cudaStream_t stream, State state) {
    const auto number = stream_numbers_.try_emplace(stream, stream_numbers_.size()).first->second;
    intervals_.push_back({{state, device_}, number});
    if (intervals_.size() > most_intervals_) {
        intervals_.pop_front();
        ++first_;
    }
    return first_ + intervals_.size() - 1;
}

DeviceInterval* TimedDevice::find(std::uint64_t index) noexcept {
    return index >= first_ ? &intervals_[index - first_] : nullptr;
}

bool TimedDevice::renew_anchor(std::int64_t now_ns) {
    auto anchor = std::make_shared<Anchor>();
    *anchor = {events_.take(), now_ns};
    const bool is_recorded = cudaEventRecord(anchor->event, idle_stream_) == cudaSuccess;
    if (is_recorded) {
        anchor_.swap(anchor);
    }
    release(anchor);
    return is_recorded;
}

void TimedDevice::release(std::shared_ptr<Anchor>& anchor) noexcept {
    if (anchor.use_count() == 1) {
        events_.give_back(anchor->event);
    }
    anchor.reset();
}

void TimedDevice::release(Range& range) noexcept {
    events_.give_back(range.start);
    events_.give_back(range.end);
    release(range.anchor);
}

bool TimedDevice::resolve_oldest() noexcept {
    if (ended_.empty()) {
        return false;
    }
    Range& range = ended_.front();
    std::int64_t length = 0;
    std::int64_t since_anchor = 0;
    cudaError_t error = cudaEventQuery(range.end);
    error = error == cudaSuccess ? elapsed_ns(length, range.start, range.end) : error;
    error =
        error == cudaSuccess ? elapsed_ns(since_anchor, range.anchor->event, range.start) : error;
    if (error == cudaErrorNotReady) {
        return false;
    }
    if (DeviceInterval* const interval = find(range.index);
        interval != nullptr && error == cudaSuccess && length >= 0) {
        // No event runs before it is recorded. One that seems to shows that the anchor ran later.
        range.anchor->host_ns = std::max(range.anchor->host_ns, range.begun_ns - since_anchor);
        interval->start_monotonic_ns = range.anchor->host_ns + since_anchor;
        interval->time.length_ns = length;
        interval->time.state = State::timed;
    }
    release(range);
    ended_.pop_front();
    ++resolved_;
    return true;
}

TimedDevice::Range TimedDevice::begin(cudaStream_t stream) {
    const DeviceContext::Scope on_device{context_};
    if (!on_device) {
        const std::lock_guard lock{mutex_};
        return {add_interval(stream, State::unresolved)};
    }
    const BesideCaptures beside_captures;
    const bool is_captured = is_capturing(stream);
    Range range{.stream = stream};
    {
        const std::lock_guard lock{mutex_};
        range.index = add_interval(stream, is_captured ? State::captured : State::unresolved);
        while (!is_captured && events_.spare() < events_per_range && resolve_oldest()) {
        }
        if (is_captured || !events_.fill_to(events_per_range)) {
            return range;
        }
        if (const std::int64_t now = now_();
            (anchor_ == nullptr || now - anchor_->host_ns > anchor_life_ns) && !renew_anchor(now)) {
            return range;
        }
        range.anchor = anchor_;
        range.start = events_.take();
        range.end = events_.take();
    }
    range.begun_ns = now_();
    if (cudaEventRecord(range.start, stream) != cudaSuccess) {
        const std::lock_guard lock{mutex_};
        release(range);
    }
    return range;
}

void TimedDevice::end(Range range) {
    if (range.anchor == nullptr) {
        return;
    }
    const DeviceContext::Scope on_device{context_};
    if (!on_device) {
        return;
    }
    const bool is_captured = is_capturing(range.stream);
    const bool is_recorded =
        !is_captured && cudaEventRecord(range.end, range.stream) == cudaSuccess;
    std::uint64_t peak_bytes = 0;
    if (range.wants_peak && memory_pool_ != nullptr) {
        const BesideCaptures beside_captures;
        cudaMemPoolGetAttribute(memory_pool_, cudaMemPoolAttrReservedMemHigh, &peak_bytes);
    }
    const std::lock_guard lock{mutex_};
    if (DeviceInterval* const interval = find(range.index)) {
        interval->time.peak_bytes = peak_bytes;
        interval->time.state = is_captured ? State::captured : State::unresolved;
    }
    if (is_recorded) {
        ended_.push_back(std::move(range));
    } else {
        release(range);
    }
}

DeviceIntervals TimedDevice::intervals(bool wait) {
    const DeviceContext::Scope on_device{context_};
    std::unique_lock lock{mutex_};
    if (!on_device) {
        return {first_, {intervals_.begin(), intervals_.end()}};
    }
    const BesideCaptures beside_captures;
    // It polls, so that other threads may go on recording, and recycle the event that it waits for.
    for (const std::uint64_t wanted = resolved_ + ended_.size(); resolved_ < wanted;) {
        if (resolve_oldest()) {
            continue;
        }
        if (!wait) {
            break;
        }
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds{50});
        lock.lock();
    }
    return {first_, {intervals_.begin(), intervals_.end()}};
}

}  // namespace tare::detail
