// Usage: unruly_host ACTION...    or    unruly_host seed NUMBER
// Does what servers, daemons and container runtimes do, between ranges. With a seed, several
// threads do so in a random order. Its exit status and its files, `own-*`, depend on nothing else.

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>

#include <tare/tare.hpp>

namespace {

constexpr int ranges_at_a_time = 20'000;
constexpr uid_t nobody = 65534;

/// The host's threads must not close each other's files. tare knows nothing of this.
std::mutex descriptors_mutex;
thread_local int own_number = 0;

void require(bool condition, int status) {
    if (!condition) {
        _exit(status);
    }
}

void make_ranges(const char* name) {
    for (int range = 0; range < ranges_at_a_time; ++range) {
        TARE_RANGE_DYNAMIC(name);
    }
}

/// The files stay open, under the lowest numbers, for tare to mistake for its own.
void close_and_reopen(int first) {
    const std::lock_guard lock{descriptors_mutex};
    for (int descriptor = first; descriptor < 64; ++descriptor) {
        close(descriptor);
    }
    for (int descriptor = first; descriptor < 6; ++descriptor) {
        const std::string name = "own-" + std::to_string(own_number);
        require(open(name.c_str(), O_RDWR | O_CREAT | O_APPEND, 0666) == descriptor, 10);
        require(write(descriptor, "line\n", 5) == 5, 11);
    }
}

void wait_for(long child) {
    int status = 1;
    require(TEMP_FAILURE_RETRY(waitpid(static_cast<pid_t>(child), &status, 0)) == child, 12);
    require(status == 0, 13);
}

/// The child ends a scope that its parent began, and then makes ranges of its own.
void run_child(long (*make_child)(), void (*end_child)()) {
    long child = 0;
    {
        TARE_RANGE("around the child");
        child = make_child();
        if (child != 0) {
            make_ranges("beside the child");
        }
    }
    if (child == 0) {
        make_ranges("in the child");
        end_child();
    }
    wait_for(child);
}

long by_fork() { return fork(); }
long by_clone() { return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); }

void run_again() {
    // A program may warn on the standard error that it is started with.
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    execl("/proc/self/exe", "unruly_host", "ranges", nullptr);
    _exit(errno == EACCES ? 0 : 14);  // It may have given up the right.
}

void truncate_trace() {
    for (const char* name : {"t.tare", "t.json.tare"}) {
        std::error_code may_be_absent;
        std::filesystem::resize_file(name, 0, may_be_absent);
    }
}

sigjmp_buf after_own_fault;
struct sigaction replaced_action;

void handle_own_faults() {
    struct sigaction action{};
    // NOLINTNEXTLINE(cert-err52-cpp): a handler has no other way out.
    action.sa_handler = [](int) { siglongjmp(after_own_fault, 1); };
    sigaction(SIGBUS, &action, &replaced_action);
}

void raise_own_fault() {
    auto* const beyond_the_end = static_cast<volatile char*>(
        mmap(nullptr, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0));
    if (sigsetjmp(after_own_fault, 1) == 0) {  // NOLINT(cert-err52-cpp)
        require(*beyond_the_end == 1, 15);
    }
}

void block_signals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

void print_entries(const char* folder) {
    std::printf("%td\n", std::distance(std::filesystem::directory_iterator{folder}, {}));
}

void record_while_cancelled() {
    std::jthread{[] {
        pthread_cancel(pthread_self());
        make_ranges("work");
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    }}.join();
}

void act(const std::string& action) {
    static const std::map<std::string, std::function<void()>> actions{
        {"ranges", [] { make_ranges("work"); }},
        {"close", [] { close_and_reopen(3); }},
        {"close_all", [] { close_and_reopen(0); }},
        {"truncate", truncate_trace},
        {"fork", [] { run_child(by_fork, [] { std::exit(0); }); }},
        {"fork_exec", [] { run_child(by_fork, run_again); }},
        {"clone", [] { run_child(by_clone, [] { _exit(0); }); }},
        {"clone_exit", [] { run_child(by_clone, [] { std::exit(0); }); }},
        {"exec", run_again},
        {"rank", [] { tare::set_rank(3); }},
        {"fork_quietly",
         [] {
             if (const pid_t child = fork(); child != 0) {
                 wait_for(child);
             } else {
                 make_ranges("work");
                 std::exit(0);
             }
         }},
        {"setuid", [] { require(setuid(nobody) == 0 || errno == EPERM || errno == EINVAL, 18); }},
        {"chroot", [] { require(chroot("/usr") == 0, 16); }},
        {"unshare", [] { require(unshare(CLONE_THREAD) == 0, 17); }},
        {"handler", handle_own_faults},
        {"restore_handler", [] { sigaction(SIGBUS, &replaced_action, nullptr); }},
        {"own_fault", raise_own_fault},
        {"block", block_signals},
        {"cancelled", record_while_cancelled},
        {"descriptors", [] { print_entries("/proc/self/fd"); }},
        {"pthread_exit", [] { pthread_exit(nullptr); }},
        {"kill", [] { static_cast<void>(std::raise(SIGKILL)); }}};
    actions.at(action)();
}

int act_at_random(unsigned seed) {
    const auto act_in_thread = [seed](int number) {
        own_number = number;
        std::mt19937 random{seed * 16 + static_cast<unsigned>(number)};
        constexpr std::array choices{"ranges",   "ranges", "ranges",    "close", "close_all",
                                     "truncate", "fork",   "fork_exec", "clone"};
        for (int step = 0; step < 12; ++step) {
            act(random() % 100 == 0 ? "setuid" : choices[random() % choices.size()]);
        }
    };
    {
        const std::array threads{std::jthread{act_in_thread, 1}, std::jthread{act_in_thread, 2}};
        act_in_thread(0);
    }
    if (seed % 4 == 0) {
        act("exec");
    }
    return static_cast<int>(seed % 3);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int /*argc*/, char** argv) {
    if (std::string_view{argv[1]} == "seed") {
        return act_at_random(static_cast<unsigned>(std::stoul(argv[2])));
    }
    while (*++argv != nullptr) {
        act(*argv);
    }
}
