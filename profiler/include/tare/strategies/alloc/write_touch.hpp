#pragma once

#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Writes to each page at the refill. The faults cost the same in total, but they come in one
/// stall per block instead of inside the ranges.
struct WriteTouchAlloc final : MappedSource {
    static constexpr std::string_view name = "write_touch";

    Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        const Memory memory = map_pages(block_bytes);
        touch_by_writing(memory);
        return memory;
    }
};

}  // namespace tare::detail
