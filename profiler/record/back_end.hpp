#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <tare/detail/cursor.hpp>

#include "profiler/record/setup.hpp"

/// What modes plug into. With a forwarder or a timer, every event takes the cold path.
namespace tare::detail {

/// What a tare::Mode points to.
class BackEnd {
public:
    /// Changes a recording that is about to start, such as by a forwarder or a timer. May throw.
    virtual void prepare(Setup& setup) const = 0;

protected:
    ~BackEnd() = default;
};

/// Passes events on to another tool. It is never destroyed.
class Forwarder {
public:
    virtual void push(const BackEndEvent& range) const noexcept = 0;
    virtual void pop() const noexcept = 0;
    virtual void mark(std::string_view name) const noexcept = 0;
    [[nodiscard]] virtual std::uint64_t start_span(std::string_view name) const noexcept = 0;
    virtual void end_span(std::uint64_t id) const noexcept = 0;

protected:
    ~Forwarder() = default;
};

/// Where a range's time on a device is found.
struct DeviceSlot {
    std::uint32_t device;
    std::uint64_t index;
} __attribute__((packed));
using DeviceSlotPayload = AttachmentPayload<Attachment::device_slot, DeviceSlot>;

class Layer;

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

    /// What decodes the slots. With `wait`, it first lets the devices finish the ranges that have
    /// ended.
    virtual std::shared_ptr<const Layer> results(bool wait) = 0;
};

}  // namespace tare::detail
