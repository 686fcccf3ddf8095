#pragma once

#include <cstdint>
#include <vector>

#include "profiler/analysis/loaded_trace.hpp"
#include "profiler/model/device_work.hpp"

namespace tare::detail {

/// A call on the host that gave a device work.
struct Launch {
    std::size_t track = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::int64_t kernel_ns = 0;
    std::int64_t transfer_ns = 0;
    int device = -1;  ///< Of its kernels. Negative if it has none.

    void add(DeviceWork work, int on_device, std::int64_t length_ns) {
        add_to(work == DeviceWork::kernel ? kernel_ns : transfer_ns, length_ns);
        device = work == DeviceWork::kernel ? on_device : device;
    }
};

/// Charges each range with the device work of the launches inside it on its thread. A span that is
/// itself a CUDA call is not charged, so the work counts as the enclosing range's self time.
void charge_ranges(LoadedTrace& trace, const std::vector<Launch>& launches);

/// charge_ranges() for a Chrome trace in which launches and device work share a `correlation`, as
/// in PyTorch's. A trace that already has device times is left unchanged.
void charge_ranges_by_correlation(LoadedTrace& trace);

}  // namespace tare::detail
