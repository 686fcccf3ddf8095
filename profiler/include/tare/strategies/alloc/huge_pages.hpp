#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// One transparent huge page per block: one fault in place of 512, but 2 MiB for every thread, and
/// a long stall whenever the kernel or the hypervisor has to find such a page.
struct HugePagesAlloc final : MappedSource {
    static constexpr std::string_view name = "huge_pages";
    static constexpr std::size_t huge_bytes = std::size_t{2} << 20;

    static std::string_view unavailable() {
        std::string modes;
        std::getline(std::ifstream{"/sys/kernel/mm/transparent_hugepage/enabled"}, modes);
        if (modes.empty() || modes.find("[never]") != std::string::npos) {
            return "transparent huge pages are switched off in this kernel";
        }
        if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) {
            return "transparent huge pages are switched off for this process";
        }
        return {};
    }

    Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        // Only an aligned span can be a huge page: map twice the size and give back both ends.
        const Memory wide = map_pages(2 * huge_bytes);
        if (wide.empty()) {
            return {};
        }
        const std::size_t skip = -reinterpret_cast<std::uintptr_t>(wide.data()) % huge_bytes;
        const Memory memory = wide.subspan(skip, huge_bytes);
        unmap_pages(wide.first(skip));
        unmap_pages(wide.subspan(skip + huge_bytes));
        madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
        touch_by_writing(memory);
        return memory;
    }
};

}  // namespace tare::detail
