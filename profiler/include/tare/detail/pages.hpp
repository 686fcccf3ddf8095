#pragma once

#include <cstddef>

#include <tare/detail/block_source.hpp>

namespace tare::detail {

/// The smallest page of any supported system, so a stride of this reaches every page.
inline constexpr std::size_t page_bytes = 4096;

/// Pages that the process has never touched, or nothing on failure.
Memory map_pages(std::size_t bytes) noexcept;
/// The same, but faulted in by the one call.
Memory map_populated_pages(std::size_t bytes) noexcept;
void unmap_pages(Memory memory) noexcept;
/// Faults pages in with one call, which takes a fifth less than touching each.
void populate_pages(Memory memory) noexcept;

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
/// Whether the kernel would give this process a transparent huge page.
bool has_huge_pages();
/// One huge page, faulted in; or small pages, if the kernel has no huge page free.
Memory map_huge_page() noexcept;

inline void touch_by_reading(Memory memory) noexcept {
    for (std::size_t at = 0; at < memory.size(); at += page_bytes) {
        [[maybe_unused]] const std::byte seen = *static_cast<volatile std::byte*>(&memory[at]);
    }
}

inline void touch_by_writing(Memory memory) noexcept {
    for (std::size_t at = 0; at < memory.size(); at += page_bytes) {
        *static_cast<volatile std::byte*>(&memory[at]) = std::byte{0};
    }
}

/// The base of strategies that give each block straight back to the kernel.
class MappedSource : public BlockSource {
public:
    void release(Memory memory) noexcept override { unmap_pages(memory); }
};

}  // namespace tare::detail
