#pragma once

#include <cstdint>

namespace tare::harness {

struct HeapUse {
    std::int64_t allocations = 0;
    std::int64_t bytes = 0;

    friend HeapUse operator-(HeapUse a, HeapUse b) {
        return {a.allocations - b.allocations, a.bytes - b.bytes};
    }
};

/// False under a sanitizer, which brings its own malloc.
bool heap_is_counted() noexcept;

/// All that this thread has ever asked of malloc and its relatives, and so of new.
HeapUse heap_use() noexcept;

/// Fixes glibc's thresholds, which otherwise move with what earlier rows allocated.
void steady_heap() noexcept;

/// Gives the heap's free pages back to the kernel, so that new blocks are pages never touched.
void forget_heap_pages() noexcept;

}  // namespace tare::harness
