#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tare::detail {

/// What a span on a device's lane stands for. A whole CUDA graph counts as one kernel.
enum class DeviceWork : std::uint8_t { kernel, copy, fill };

/// The category in current PyTorch traces.
constexpr std::string_view category_of(DeviceWork work) {
    return work == DeviceWork::kernel ? "kernel"
           : work == DeviceWork::copy ? "gpu_memcpy"
                                      : "gpu_memset";
}

/// It also knows PyTorch's spellings of 2021.
constexpr std::optional<DeviceWork> device_work_in(std::string_view category) {
    if (category == category_of(DeviceWork::kernel) || category == "Kernel") {
        return DeviceWork::kernel;
    }
    if (category == category_of(DeviceWork::copy) || category == "Memcpy") {
        return DeviceWork::copy;
    }
    if (category == category_of(DeviceWork::fill) || category == "Memset") {
        return DeviceWork::fill;
    }
    return std::nullopt;
}

}  // namespace tare::detail
