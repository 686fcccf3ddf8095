// Usage: plain_program MEBIBYTES
// A program with no harness. It fills that much memory, and makes 300 ranges in two processes.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include <tare/tare.hpp>

[[gnu::noinline]] void touch_pages(volatile char* memory, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; at += 64) {
        memory[at] = 1;
    }
}

int main(int argc, char** argv) {
    const std::size_t bytes = argc > 1 ? std::strtoul(argv[1], nullptr, 10) << 20 : 0;
    auto* const memory = static_cast<char*>(std::malloc(bytes + 1));
    touch_pages(memory, bytes);
    std::free(memory);
    const bool is_parent = fork() != 0;
    for (int call = 0; call < (is_parent ? 100 : 50); ++call) {
        TARE_RANGE("outer");
        TARE_RANGE("inner");
    }
    wait(nullptr);
}
