#include <sys/mman.h>

#include <tare/detail/pages.hpp>

namespace tare::detail {

Memory map_pages(std::size_t bytes) noexcept {
    void* const data =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return data != MAP_FAILED ? Memory{static_cast<std::byte*>(data), bytes} : Memory{};
}

void unmap_pages(Memory memory) noexcept {
    if (!memory.empty()) {
        munmap(memory.data(), memory.size());
    }
}

}  // namespace tare::detail
