#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Zeroed elements in memory straight from the kernel, for use under a lock: the host's allocator
/// may hold a range, and recording that range may need the same lock. Even to throw would allocate,
/// so on failure the array is empty.
template <class T>
class PageArray {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    PageArray() = default;
    explicit PageArray(std::size_t size) noexcept
        : memory_{size > 0 ? map_pages(size * sizeof(T)) : Memory{}} {}
    PageArray(PageArray&& other) noexcept : memory_{std::exchange(other.memory_, {})} {}
    PageArray& operator=(PageArray&& other) noexcept {
        std::swap(memory_, other.memory_);
        return *this;
    }
    ~PageArray() { unmap_pages(memory_); }

    [[nodiscard]] std::span<T> elements() const noexcept {
        return {reinterpret_cast<T*>(memory_.data()), memory_.size() / sizeof(T)};
    }

private:
    Memory memory_;
};

}  // namespace tare::detail
