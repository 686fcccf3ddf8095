#pragma once

#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Maps a block and leaves it alone. Refills are short and unused pages are free, but some range
/// takes a page fault every 4 KiB.
struct LazyAlloc final : MappedSource {
    static constexpr std::string_view name = "lazy";

    Memory acquire(std::size_t /*full_bytes*/) noexcept override { return map_pages(block_bytes); }
};

}  // namespace tare::detail
