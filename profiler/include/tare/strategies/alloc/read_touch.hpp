#pragma once

#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Reads each page at the refill, as PyTorch did in 2018. A read only maps the kernel's shared zero
/// page, so each page faults twice: here, and again when the first event is written to it.
struct ReadTouchAlloc final : MappedSource {
    static constexpr std::string_view name = "read_touch";

    Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        const Memory memory = map_pages(block_bytes);
        touch_by_reading(memory);
        return memory;
    }
};

}  // namespace tare::detail
