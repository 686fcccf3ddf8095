// A program that holds no Recording unless told to. Its argument says what it does in main().

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <tare/tare.hpp>

#include "profiler/base/atomic_file.hpp"

namespace {

struct AroundMain {
    AroundMain() noexcept { TARE_RANGE("before main"); }
    ~AroundMain() { TARE_RANGE("after main"); }
};
const AroundMain around_main;

std::atomic<int> written{0};
bool records_in_fork_handlers = false;

/// It runs before libtare is initialised, so its handlers run inside libtare's, as they would if
/// the library were loaded late.
[[gnu::used, gnu::section(".preinit_array")]] void (*const add_fork_handlers)() = [] {
    const auto handler = [] {
        for (int range = 0; records_in_fork_handlers && range < 30'000; ++range) {
            TARE_RANGE("in a handler");
        }
    };
    pthread_atfork(handler, handler, handler);
};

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
        if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0 ||
            std::filesystem::exists("t.json")) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

bool has_sampler() {
    return std::ranges::any_of(std::filesystem::directory_iterator{"/proc/self/task"},
                               [](const auto& task) {
                                   std::string name;
                                   return std::getline(std::ifstream{task.path() / "comm"}, name) &&
                                          name == "tare sampler";
                               });
}

/// The child ends only once it has a sampler of its own.
int fork_sampled_child() {
    const pid_t child = fork();
    if (child == 0) {
        TARE_RANGE("in the child");
        alarm(60);
        while (!has_sampler()) {
        }
        return EXIT_SUCCESS;
    }
    int status = 1;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0 ? EXIT_SUCCESS
                                                                                  : EXIT_FAILURE;
}

void wait_for(const char* file) {
    while (!std::filesystem::exists(file)) {
        usleep(1000);
    }
}

int act(const std::string& what) {
    TARE_RANGE("main");
    if (what == "fork") {
        return fork_children(20);
    }
    if (what == "sampled_child") {
        return fork_sampled_child();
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
        wait_for("t.snapshot-1.json");
    } else if (what == "killed_once_renamed") {
        tare::set_rank(5);
        wait_for("t5.tare");
        kill(getpid(), SIGKILL);
    } else if (what == "signal") {
        tare::set_rank(5);
        kill(getpid(), SIGUSR1);
    } else if (what == "pthread_exit") {
        pthread_exit(nullptr);
    } else if (what == "own") {
        tare::Recording recording{{.clock = tare::Clock::monotonic}};
        TARE_MARK("own");
        recording.stop().save("own.json");
    } else if (what == "spawn" || what == "spawn_unrelated") {
        TARE_MARK("parent");
        // File times are coarse.
        const std::string start = what == "spawn" ? "" : "sleep 0.05; TARE_TRACE_OWNER= ";
        return std::system(
            (start + std::filesystem::read_symlink("/proc/self/exe").string()).c_str());
    } else if (what == "daemon") {
        if (daemon(1, 1) != 0) {
            return EXIT_FAILURE;
        }
        TARE_MARK("daemon");
    } else if (what == "killed_while_saving") {
        tare::detail::AtomicFile file{"t.json"};
        file.write("a part");
        kill(getpid(), SIGKILL);
    } else if (what == "fork_handlers") {
        records_in_fork_handlers = true;
        return fork_children(1);
    } else if (what == "chdir") {
        std::filesystem::current_path("/");
    }
    return EXIT_SUCCESS;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) { return act(argc > 1 ? argv[1] : ""); }
