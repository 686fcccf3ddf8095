#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {
namespace {

Memory map_with(int flags, std::size_t bytes) noexcept {
    void* const data =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return data != MAP_FAILED ? Memory{static_cast<std::byte*>(data), bytes} : Memory{};
}

bool kernel_has_huge_pages() noexcept {
    std::array<char, 64> modes{};
    const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const bool was_read = read(file, modes.data(), modes.size() - 1) > 0;
    close(file);
    return was_read && getpagesize() == page_bytes &&
           std::string_view{modes.data()}.find("[never]") == std::string_view::npos;
}

}  // namespace

Memory map_pages(std::size_t bytes) noexcept { return map_with(0, bytes); }

Memory map_populated_pages(std::size_t bytes) noexcept { return map_with(MAP_POPULATE, bytes); }

void unmap_pages(Memory memory) noexcept {
    if (!memory.empty()) {
        munmap(memory.data(), memory.size());
    }
}

bool has_huge_pages() noexcept {
    // No guarded static, which a fork could catch half made.
    static constinit std::atomic<int> known{-1};
    if (known < 0) {
        known = kernel_has_huge_pages() ? 1 : 0;
    }
    return known == 1 && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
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
