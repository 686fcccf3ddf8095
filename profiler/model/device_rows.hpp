#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/device_work.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Sums up the kernels, copies and fills of each device.
class DeviceRows {
public:
    /// `span` must have details and lie on the lane of `device`. Ignores all but device work.
    void add(const Span& span, const std::string& rank, int device) {
        const std::optional<DeviceWork> work = device_work_in(span.details->category);
        if (!work) {
            return;
        }
        DeviceKernels& row =
            rows_[rank].try_emplace(device, DeviceKernels{rank, device}).first->second;
        const auto [count, total_ns] =
            work == DeviceWork::kernel ? std::tie(row.kernels, row.total_ns)
            : work == DeviceWork::copy ? std::tie(row.copies, row.copy_ns)
                                       : std::tie(row.fills, row.fill_ns);
        ++count;
        add_to(total_ns, span.end_ns - span.start_ns);
    }

    [[nodiscard]] std::vector<DeviceKernels> rows() const {
        std::vector<DeviceKernels> rows;
        for (const auto& [rank, devices] : rows_) {
            for (const auto& [device, row] : devices) {
                rows.push_back(row);
            }
        }
        return rows;
    }

private:
    std::map<std::string, std::map<int, DeviceKernels>, NaturalOrder> rows_;
};

}  // namespace tare::detail
