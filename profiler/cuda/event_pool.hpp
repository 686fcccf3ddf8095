#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace tare::detail {

/// One device's events.
class EventPool {
public:
    static constexpr std::size_t most_events = 32'768;

    EventPool() {
        all_.reserve(most_events);
        spare_.reserve(most_events);
    }
    EventPool(const EventPool&) = delete;
    EventPool& operator=(const EventPool&) = delete;

    /// Destroys them all, wherever they are. After a reset of the device that must not be done.
    void destroy() noexcept {
        for (cudaEvent_t event : all_) {
            cudaEventDestroy(event);
        }
    }

    /// Makes events until `count` are spare, and returns whether they are. Needs the device
    /// current.
    bool fill_to(std::size_t count) noexcept {
        for (cudaEvent_t event = nullptr; spare_.size() < count && all_.size() < most_events &&
                                          cudaEventCreate(&event) == cudaSuccess;) {
            all_.push_back(event);
            spare_.push_back(event);
        }
        return spare_.size() >= count;
    }

    [[nodiscard]] std::size_t spare() const noexcept { return spare_.size(); }
    cudaEvent_t take() noexcept {
        cudaEvent_t event = spare_.back();
        spare_.pop_back();
        return event;
    }
    void give_back(cudaEvent_t event) noexcept { spare_.push_back(event); }

private:
    std::vector<cudaEvent_t> all_;
    std::vector<cudaEvent_t> spare_;
};

}  // namespace tare::detail
