#pragma once

#include <algorithm>
#include <new>
#include <string_view>

#include <tare/detail/block_source.hpp>

namespace tare::detail {

/// The baseline that blocks improve on: one heap buffer per thread that doubles when full, as
/// std::vector does. Each refill copies all the events so far, so stalls grow without bound.
struct VectorAlloc final : BlockSource {
    static constexpr std::string_view name = "vector";

    Memory acquire(std::size_t full_bytes) noexcept override {
        const std::size_t bytes = std::max(block_bytes, 2 * full_bytes);
        auto* const data = new (std::nothrow) std::byte[bytes];
        return data != nullptr ? Memory{data, bytes} : Memory{};
    }

    void release(Memory memory) noexcept override { delete[] memory.data(); }

    [[nodiscard]] bool replaces_full_block() const noexcept override { return true; }
};

}  // namespace tare::detail
