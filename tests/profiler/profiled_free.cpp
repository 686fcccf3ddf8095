// A program whose malloc and free hold ranges. A flight recorder then
// discards the blocks of a thread that has exited. It exits 0 unless tare calls them where it must
// not.

#include <atomic>
#include <cstdlib>
#include <thread>

#include <tare/tare.hpp>

#include "profiler/record/session_mutex.hpp"

namespace {

std::atomic<int> forbidden_calls{0};
thread_local bool is_in_allocator = false;
thread_local bool is_only_recording = false;

template <class Call>
auto in_a_range(Call call) {
    forbidden_calls +=
        is_in_allocator || is_only_recording || tare::detail::session_mutex.is_held_by_this_thread()
            ? 1
            : 0;
    is_in_allocator = true;
    void* result = nullptr;
    {
        TARE_RANGE("allocator");
        result = call();
    }
    is_in_allocator = false;
    return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name):
// glibc's names.
extern "C" {
void* __libc_malloc(std::size_t bytes);
void __libc_free(void* memory);

void* malloc(std::size_t bytes) noexcept {
    return in_a_range([=] { return __libc_malloc(bytes); });
}

void free(void* memory) noexcept {
    in_a_range([=] {
        __libc_free(memory);
        return nullptr;
    });
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main() {
    tare::Recording recording{
        {.memory_limit = 1U << 20U, .when_full = tare::WhenFull::keep_newest}};
    std::thread{[] { TARE_RANGE("worker"); }}.join();
    is_only_recording = true;
    for (int range = 0; range < 1'000'000; ++range) {
        TARE_RANGE("work");
    }
    is_only_recording = false;
    return recording.stop().dropped_ranges() > 0 && forbidden_calls == 0 ? EXIT_SUCCESS
                                                                         : EXIT_FAILURE;
}
