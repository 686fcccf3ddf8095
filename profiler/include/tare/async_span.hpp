#pragma once

#include <cstdint>
#include <string_view>

#include <tare/detail/label.hpp>

namespace tare {

namespace detail {
class AsyncScope;
class Forwarder;
}  // namespace detail

/// A span that need not nest with any range, and that may end on another thread: move it there.
class AsyncSpan {
public:
    AsyncSpan() = default;
    /// Begins now. The name is copied.
    explicit AsyncSpan(std::string_view name) noexcept { begin(name, 0); }
    AsyncSpan(AsyncSpan&& other) noexcept { take_over(other); }
    AsyncSpan& operator=(AsyncSpan&& other) noexcept {
        if (this != &other) {
            end();
            take_over(other);
        }
        return *this;
    }
    ~AsyncSpan() {
        if (epoch_ != 0) {
            end();
        }
    }

    /// Does nothing the second time.
    void end() noexcept;

private:
    friend detail::AsyncScope;

    /// With `name_id`, the name is not copied.
    void begin(std::string_view name, detail::NameId name_id) noexcept;
    void take_over(AsyncSpan& other) noexcept {
        id_ = other.id_;
        forwarder_ = other.forwarder_;
        epoch_ = other.epoch_;
        other.epoch_ = 0;
    }

    std::uint64_t id_ = 0;
    const detail::Forwarder* forwarder_ = nullptr;
    std::uint32_t epoch_ = 0;
};

}  // namespace tare
