#pragma once

#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// One transparent huge page per block: one fault in place of 512, but 2 MiB for every thread, and
/// a long stall whenever the kernel or the hypervisor has to find such a page.
struct HugePagesAlloc final : MappedSource {
    static constexpr std::string_view name = "huge_pages";

    static std::string_view unavailable() {
        return has_huge_pages() ? "" : "transparent huge pages are switched off";
    }

    Memory acquire(std::size_t /*full_bytes*/) noexcept override { return map_huge_page(); }
};

}  // namespace tare::detail
