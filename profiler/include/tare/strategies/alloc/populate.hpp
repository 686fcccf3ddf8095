#pragma once

#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Has the kernel fault a block in as it maps it. The stall is shorter than write_touch's, as it
/// enters the kernel once and not once for each page.
struct PopulateAlloc final : MappedSource {
    static constexpr std::string_view name = "populate";

    Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        return map_populated_pages(block_bytes);
    }
};

}  // namespace tare::detail
