// A program whose first range comes while its operator new holds a lock. So does its child's.
// With EVERY_ALLOCATION set in its environment, every allocation holds a range.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <new>

#include <tare/tare.hpp>

namespace {

constexpr std::size_t large_bytes = 123'456;
std::mutex heap_mutex;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
    const std::lock_guard lock{heap_mutex};
    if (bytes == large_bytes) {
        TARE_RANGE("large allocation");
    } else if (std::getenv("EVERY_ALLOCATION") != nullptr) {
        TARE_RANGE("small allocation");
    }
    void* const memory = std::malloc(bytes);
    return memory != nullptr ? memory : throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main() {
    operator delete(operator new(large_bytes));
    const pid_t child = fork();
    if (child == 0) {
        operator delete(operator new(large_bytes));
        return EXIT_SUCCESS;
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
