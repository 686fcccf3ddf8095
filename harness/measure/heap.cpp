#include "harness/measure/heap.hpp"

#include <malloc.h>

#include <cerrno>
#include <cstdlib>

namespace tare::harness {
namespace {

constinit thread_local HeapUse used;

}  // namespace

HeapUse heap_use() noexcept { return used; }

void steady_heap() noexcept {
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // Its starting value.
    mallopt(M_TRIM_THRESHOLD, 1024 * 1024 * 1024);
}

void forget_heap_pages() noexcept { malloc_trim(0); }

#ifdef TARE_SANITIZED
bool heap_is_counted() noexcept { return false; }
#else
bool heap_is_counted() noexcept { return true; }

namespace {

void* counted(void* memory, std::size_t bytes) noexcept {
    ++used.allocations;
    used.bytes += static_cast<std::int64_t>(bytes);
    return memory;
}

}  // namespace

// Replacing operator new would miss a profiler that calls malloc or strdup.
// NOLINTBEGIN(*-identifier-naming,*-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t bytes) noexcept { return counted(__libc_malloc(bytes), bytes); }
void* calloc(std::size_t count, std::size_t each) noexcept {
    return counted(__libc_calloc(count, each), count * each);
}
void* realloc(void* old, std::size_t bytes) noexcept {
    return counted(__libc_realloc(old, bytes), bytes);
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    return counted(__libc_memalign(alignment, bytes), bytes);
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) noexcept {
    *memory = aligned_alloc(alignment, bytes);
    return *memory != nullptr ? 0 : ENOMEM;
}
}
// NOLINTEND(*-identifier-naming,*-inconsistent-declaration-parameter-name)
#endif

}  // namespace tare::harness
