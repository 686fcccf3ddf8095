#pragma once

#include <memory_resource>
#include <new>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Memory straight from the kernel, for use under a lock: the host's allocator may hold a range,
/// and recording that range may need the same lock.
class PageResource final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        const Memory memory = map_pages(bytes);
        return memory.empty() ? throw std::bad_alloc{} : memory.data();
    }
    void do_deallocate(void* data, std::size_t bytes, std::size_t /*alignment*/) override {
        unmap_pages({static_cast<std::byte*>(data), bytes});
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }
};

}  // namespace tare::detail
