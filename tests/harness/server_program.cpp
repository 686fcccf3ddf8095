// Usage: server_program MODE ARGUMENT...
//
// spikes                    Calls of `request` that are slow for known causes, which are their ids.
// phases COMMAND...         Ten calls of `phase0`, the first shell command, ten of `phase1`, ...
// forked_phases COMMAND...  The same in a child, whose parent has recorded.
// phases_after COMMAND      The command, and then `phase0` in a child, whose parent has not.
// requests COUNT END        COUNT calls of `request`; 20 sleep for 25 ms. END is `return` or
// `kill`. queries THREADS           Each thread calls 4,000 long names inside `pool`. None ends
// before all.

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <latch>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <tare/detail/posix_clock.hpp>
#include <tare/tare.h>
#include <tare/tare.hpp>

namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds cpu_time() {
    return std::chrono::nanoseconds{tare::detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID)};
}

[[gnu::noinline]] void spin_for_a_while() {
    for (const auto end = cpu_time() + 20ms; cpu_time() < end;) {
        for (int step = 0; step < 100'000; ++step) {
            __asm__ volatile("");
        }
    }
}

void fault_pages() {
    const auto page_bytes = static_cast<std::size_t>(getpagesize());
    const std::size_t bytes = 4000 * page_bytes;
    auto* const memory = static_cast<volatile char*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(const_cast<char*>(memory), bytes, MADV_NOHUGEPAGE);
    for (std::size_t offset = 0; offset < bytes; offset += page_bytes) {
        memory[offset] = 1;
    }
    munmap(const_cast<char*>(memory), bytes);
}

/// Tries until the machine leaves the thread alone, as a busy one may not.
void undisturbed_request(const char* cause, void (*work)()) {
    for (bool is_undisturbed = false; !is_undisturbed;) {
        const auto began = std::chrono::steady_clock::now();
        const auto cpu_before = cpu_time();
        TARE_RANGE("request");
        work();
        is_undisturbed =
            (cpu_time() - cpu_before) * 10 > (std::chrono::steady_clock::now() - began) * 8;
        tare_set_range_id_text(is_undisturbed ? cause : "disturbed");
    }
}

void wait_for_a_lock() {
    std::mutex mutex;
    std::atomic<int> step{0};
    const std::jthread holder{[&] {
        TARE_RANGE("compact");
        const std::lock_guard lock{mutex};
        step = 1;
        step.notify_all();
        step.wait(1);
        std::this_thread::sleep_for(100ms);
    }};
    step.wait(0);
    TARE_RANGE("request");
    tare::set_range_id("lock");
    step = 2;
    step.notify_all();
    const std::lock_guard lock{mutex};
}

void share_the_core() {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    sched_setaffinity(0, sizeof(one), &one);
    std::vector<std::jthread> rivals;
    while (rivals.size() < 3) {
        rivals.emplace_back([](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
            }
        });
    }
    TARE_RANGE("request");
    tare::set_range_id("rivals");
    spin_for_a_while();
}

void spikes() {
    {
        TARE_RANGE("request");
        tare::set_range_id("sleep");
        std::this_thread::sleep_for(100ms);
    }
    wait_for_a_lock();
    undisturbed_request("faults", fault_pages);
    undisturbed_request("spin", spin_for_a_while);
    share_the_core();
}

int phases(std::span<char*> commands) {
    for (std::size_t phase = 0; phase <= commands.size(); ++phase) {
        const tare::Name name{"phase" + std::to_string(phase)};
        for (int call = 0; call < 10; ++call) {
            tare::push(name);
            tare::pop();
        }
        TARE_RANGE("scope");
        const tare::AsyncSpan span{"span"};
        tare::push(tare::Name{"pushed"});
        // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe): the test gives the commands.
        if (phase < commands.size() && std::system(commands[phase]) != 0) {
            return EXIT_FAILURE;
        }
        tare::pop();
    }
    return EXIT_SUCCESS;
}

void requests(std::uint64_t count) {
    TARE_RANGE("serve");
    for (std::uint64_t request = 0; request < count; ++request) {
        TARE_RANGE("request");
        tare_set_range_id(request);
        for (int step = 0; step < 98; ++step) {
            TARE_RANGE("step");
        }
        TARE_RANGE("reply");
        if ((request + 1) % (count / 20) == 0) {
            std::this_thread::sleep_for(25ms);
        }
    }
}

void queries(std::ptrdiff_t threads) {
    std::latch done{threads};
    std::vector<std::jthread> pool;
    while (std::ssize(pool) < threads) {
        pool.emplace_back([&] {
            TARE_RANGE("pool");
            for (int query = 0; query < 4000; ++query) {
                TARE_RANGE_DYNAMIC(std::string(400, 'q') + std::to_string(query));
            }
            done.arrive_and_wait();
        });
    }
}

/// Returns the status for main(), in the parent and in the child.
int phases_in_child(std::span<char*> commands) {
    if (int status = 0; fork() != 0) {
        return wait(&status) > 0 && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return phases(commands);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) {
    const std::string mode = argv[1];
    if (mode == "spikes") {
        spikes();
    } else if (mode == "requests") {
        requests(std::stoul(argv[2]));
        if (std::string{argv[3]} == "kill") {
            kill(getpid(), SIGKILL);
        }
    } else if (mode == "queries") {
        queries(std::stol(argv[2]));
    } else if (mode == "forked_phases") {
        TARE_MARK("forking");
        return phases_in_child({argv + 2, argv + argc});
    } else if (mode == "phases_after") {
        // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe): the test gives the command.
        return std::system(argv[2]) == 0 ? phases_in_child({}) : EXIT_FAILURE;
    } else {
        return phases({argv + 2, argv + argc});
    }
    return EXIT_SUCCESS;
}
