#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace tare {

namespace detail {
class Forwarder;
}

/// A span that need not nest with any range, and that may end on another thread: move it there.
class AsyncSpan {
public:
    AsyncSpan() = default;
    /// Begins now. The name is copied.
    explicit AsyncSpan(std::string_view name) noexcept;
    AsyncSpan(AsyncSpan&& other) noexcept
        : id_{other.id_}, forwarder_{other.forwarder_}, epoch_{std::exchange(other.epoch_, 0)} {}
    AsyncSpan& operator=(AsyncSpan&& other) noexcept {
        if (this != &other) {
            end();
            id_ = other.id_;
            forwarder_ = other.forwarder_;
            epoch_ = std::exchange(other.epoch_, 0);
        }
        return *this;
    }
    ~AsyncSpan() { end(); }

    /// Does nothing the second time.
    void end() noexcept;

private:
    std::uint64_t id_ = 0;
    const detail::Forwarder* forwarder_ = nullptr;
    std::uint32_t epoch_ = 0;
};

}  // namespace tare
