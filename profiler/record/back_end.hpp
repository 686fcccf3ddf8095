#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <tare/detail/cursor.hpp>

#include "profiler/record/setup.hpp"
#include "profiler/trace/source.hpp"

/// What the optional libraries plug into. Every event of such a recording takes the cold path.
namespace tare::detail {

/// What a tare::Mode points to.
class BackEnd {
public:
    /// Puts a forwarder or a timer into a recording that is about to start. May throw.
    virtual void prepare(Setup& setup) const = 0;

protected:
    ~BackEnd() = default;
};

/// Passes events on to another tool. It is never destroyed.
class Forwarder {
public:
    virtual void push(const Told& range) const noexcept = 0;
    virtual void pop() const noexcept = 0;
    virtual void mark(std::string_view name) const noexcept = 0;
    [[nodiscard]] virtual std::uint64_t start_span(std::string_view name) const noexcept = 0;
    virtual void end_span(std::uint64_t id) const noexcept = 0;

protected:
    ~Forwarder() = default;
};

struct DeviceInterval {
    DeviceTime time;
    std::uint32_t stream = 0;  ///< Counts a device's streams from 0.
    std::int64_t start_monotonic_ns = 0;
};

/// One device's, in order of beginning. Those before `first` have been discarded.
struct DeviceIntervals {
    std::uint64_t first = 0;
    std::vector<DeviceInterval> intervals{};
};

/// Where a range's interval is found.
struct DeviceSlot {
    std::uint32_t device;
    std::uint64_t index;

    [[nodiscard]] Note note() const noexcept {
        return {device, static_cast<Word>(index), static_cast<Word>(index >> 32U)};
    }
    static DeviceSlot from(const Word* note) noexcept {
        return {note[0], std::uint64_t{note[2]} << 32U | note[1]};
    }
};

/// Times one recording's ranges on devices. Any thread may call it, about its own ranges.
class DeviceTimer {
public:
    DeviceTimer() = default;
    DeviceTimer(const DeviceTimer&) = delete;
    DeviceTimer& operator=(const DeviceTimer&) = delete;
    virtual ~DeviceTimer() = default;

    /// Absent if the range is not timed, as one that was not `recorded` never is.
    virtual std::optional<DeviceSlot> begin(bool recorded) noexcept = 0;
    /// The innermost range is a kernel call, and so wants the peak of device memory.
    virtual void note_kernel() noexcept = 0;
    virtual void end() noexcept = 0;

    /// By device. With `wait`, it first lets the devices finish the ranges that have ended.
    virtual std::vector<DeviceIntervals> intervals(bool wait) = 0;
};

}  // namespace tare::detail
