// A program with ranges in its own operator new and delete. It exits 0 if they were recorded.

#include <cstdlib>
#include <new>
#include <string>
#include <thread>

#include "tests/profiler/decoded.hpp"

[[gnu::noinline]] void* operator new(std::size_t bytes) {
    TARE_RANGE("new");
    void* const memory = std::malloc(bytes);
    return memory != nullptr ? memory : throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    TARE_RANGE("delete");
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

int main() {
    tare::Recording recording;
    std::thread{[] {
        TARE_RANGE("work");
        TARE_RANGE_DYNAMIC(std::string(1'000'000, 'x'));
    }}.join();
    const tare::Trace trace = recording.stop();
    const bool recorded = tare::test::outline(trace).find("work .new .xxx") != std::string::npos;
    return recorded && trace.dropped_ranges() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
