#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "profiler/decode/layer.hpp"

namespace tare::detail {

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

/// Gives each timed range its time on the device, and draws it again where the device ran it: on a
/// lane for each stream that its thread used, with an arrow from the range.
struct DeviceLayer final : Layer {
    /// In the order of DeviceSlot::device.
    std::vector<DeviceIntervals> devices;

    [[nodiscard]] std::unique_ptr<LayerDecoder> make_decoder(const Timeline& timeline,
                                                             TraceVisitor& visitor) const override;
};

}  // namespace tare::detail
