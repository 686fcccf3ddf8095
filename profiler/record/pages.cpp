#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <string>

#include <tare/detail/pages.hpp>

namespace tare::detail {
namespace {

Memory map_with(int flags, std::size_t bytes) noexcept {
    void* const data =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return data != MAP_FAILED ? Memory{static_cast<std::byte*>(data), bytes} : Memory{};
}

}  // namespace

Memory map_pages(std::size_t bytes) noexcept { return map_with(0, bytes); }

Memory map_populated_pages(std::size_t bytes) noexcept { return map_with(MAP_POPULATE, bytes); }

void unmap_pages(Memory memory) noexcept {
    if (!memory.empty()) {
        munmap(memory.data(), memory.size());
    }
}

void populate_pages(Memory memory) noexcept {
    constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, of Linux 5.14 and glibc 2.35.
    if (!memory.empty() && madvise(memory.data(), memory.size(), populate_write) != 0) {
        touch_by_writing(memory);
    }
}

bool has_huge_pages() {
    std::string modes;
    std::getline(std::ifstream{"/sys/kernel/mm/transparent_hugepage/enabled"}, modes);
    return !modes.empty() && modes.find("[never]") == std::string::npos &&
           getpagesize() == page_bytes && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
}

Memory map_huge_page() noexcept {
    // Only an aligned span can be a huge page: map twice the size and give back both ends.
    const Memory wide = map_pages(2 * huge_page_bytes);
    if (wide.empty()) {
        return {};
    }
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(wide.data()) % huge_page_bytes;
    const Memory memory = wide.subspan(skip, huge_page_bytes);
    unmap_pages(wide.first(skip));
    unmap_pages(wide.subspan(skip + huge_page_bytes));
    madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
    touch_by_writing(memory);
    return memory;
}

}  // namespace tare::detail
