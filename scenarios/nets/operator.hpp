#pragma once

#include <functional>
#include <future>

#include <tare/net_tracer.hpp>

namespace tare::nets {

struct Operator {
    /// Its blobs decide what it waits for, and its device which pool it runs on.
    NetOperator description;
    /// Launches the operator on a stream. If `is_async`, it may return a future for its completion.
    std::function<std::future<void>(int stream)> run{};
    bool is_async = false;
    /// It may be launched while its parent on the same device is still running.
    bool supports_async_scheduling = false;

    [[nodiscard]] std::pair<int, int> device() const {
        return {description.device_type, description.device_id.value_or(-1)};
    }
};

}  // namespace tare::nets
