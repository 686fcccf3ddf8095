// A program that holds no Recording unless told to. Its argument says what it does in main().

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>

#include <tare/tare.hpp>

namespace {

struct AroundMain {
    AroundMain() noexcept { TARE_RANGE("before main"); }
    ~AroundMain() { TARE_RANGE("after main"); }
};
const AroundMain around_main;

std::atomic<int> written{0};

/// Returns once a thread that never ends is recording.
void start_busy_thread() {
    std::thread{[] {
        // Nothing here is on the heap: a fork may leave AddressSanitizer's allocator locked, and
        // the child would see this thread's memory as leaked.
        const std::array<char, 1000> text{'x'};
        for (const std::string_view name{text.data(), text.size()};; ++written) {
            TARE_RANGE_DYNAMIC(name);
            tare::push(tare::Name{"busy"});
            tare::pop();
        }
    }}.detach();
    while (written == 0) {
        std::this_thread::yield();
    }
}

int fork_children(int children) {
    start_busy_thread();
    for (; children > 0; --children) {
        const pid_t child = fork();
        if (child == 0) {
            tare::push(tare::Name{"in the child"});
            tare::pop();
            std::exit(EXIT_SUCCESS);
        }
        int status = 0;
        if (waitpid(child, &status, 0) != child || status != 0 ||
            std::filesystem::exists("t.json")) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

int act(const std::string& what) {
    TARE_RANGE("main");
    if (what == "fork") {
        return fork_children(20);
    }
    if (what == "busy") {
        start_busy_thread();
    } else if (what == "many") {
        for (int i = 0; i < 100'000; ++i) {
            TARE_RANGE("many");
        }
        TARE_MARK("last");
    } else if (what == "hang") {
        TARE_RANGE("hung");
        kill(getpid(), SIGUSR1);
        while (!std::filesystem::exists("t.snapshot-1.json")) {
            std::this_thread::yield();
        }
    } else if (what == "signal") {
        tare::set_rank(5);
        kill(getpid(), SIGUSR1);
    } else if (what == "pthread_exit") {
        pthread_exit(nullptr);
    } else if (what == "own") {
        tare::Recording recording;
        TARE_MARK("own");
        recording.stop().save("own.json");
    } else if (what == "chdir") {
        std::filesystem::current_path("/");
    }
    return EXIT_SUCCESS;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) { return act(argc > 1 ? argv[1] : ""); }
