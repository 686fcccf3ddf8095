#include "harness/system/supervisor.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "harness/system/descendants.hpp"
#include "harness/system/interrupts.hpp"
#include "profiler/base/child_process.hpp"
#include "profiler/base/descriptor.hpp"

namespace tare::harness {
namespace {

using detail::Descriptor;

template <class Result>
Result checked(Result result, const char* call) {
    return result >= 0 ? result : throw std::system_error{errno, std::generic_category(), call};
}

struct Pipe {
    Pipe() {
        std::array<int, 2> ends{};
        checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
        reading = Descriptor{ends[0]};
        writing = Descriptor{ends[1]};
    }

    Descriptor reading;
    Descriptor writing;
};

/// The kernel adds a child's count to its parent's when the child is reaped.
double bytes_written_so_far() {
    std::ifstream io{"/proc/self/io"};
    double bytes = 0;
    for (std::string key; io >> key >> bytes && key != "wchar:";) {
    }
    return bytes;
}

[[noreturn]] void become(std::vector<std::string> command, const SupervisedJob& job, int input,
                         SupervisedEnd& end) {
    setsid();  // With no terminal, it cannot stop to ask for a password.
    dup2(input, STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(job.err.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::vector<std::string> variables = job.variables;
    for (std::string& variable : variables) {
        putenv(variable.data());
    }
    const std::vector<char*> words = detail::c_words(command);
    if (!job.folder.empty() && chdir(job.folder.c_str()) != 0) {
        std::perror(job.folder.c_str());
    } else {
        end.since_exec = {};
        execvp(words.front(), words.data());
        std::perror(words.front());
    }
    constexpr int shells_not_found = 127;
    _exit(shells_not_found);
}

void run_to_its_end(const std::vector<std::string>& command, const SupervisedJob& job,
                    SupervisedEnd& end) {
    // If this byte goes, the program has read its input. A line break could confirm a prompt.
    Pipe input;
    checked(write(input.writing.get(), "", 1), "write");
    input.writing = {};
    const bool had_processes = has_live_children();
    const double cpu_before_ns = children_cpu_ns();
    const double written_before = bytes_written_so_far();
    // Not posix_spawn(): its child shares our memory, and so starts with our peak as its own.
    const pid_t child = checked(fork(), "fork");
    if (child == 0) {
        become(command, job, input.reading.get(), end);
    }
    const std::optional<ChildsEnd> ended = reap_until_ended(child, job.most_seconds);
    end.usage.wall_ns = 1e9 * end.since_exec.seconds();
    end.was_late = !ended;
    end.status = ended.value_or(ChildsEnd{}).status;
    end.left_processes = has_live_children() && !had_processes;
    int unread = 0;
    end.read_input = ioctl(input.reading.get(), FIONREAD, &unread) == 0 && unread == 0;
    if (!end.is_preparation || end.has_failed()) {
        end_descendants();
    }
    end.usage.cpu_ns = children_cpu_ns() - cpu_before_ns;
    end.usage.peak_bytes = 1024 * static_cast<double>(ended.value_or(ChildsEnd{}).usage.ru_maxrss);
    end.usage.written_bytes = bytes_written_so_far() - written_before;
}

/// Its handlers are those of its parent's DeferredInterrupts.
[[noreturn]] void supervise(const SupervisedJob& job, SupervisedEnd& end) noexcept {
    setpgid(0, 0);  // A kill of its parent's group must leave it alive to clean up.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    become_subreaper();
    try {
        if (!job.preparation.empty()) {
            end.is_preparation = true;
            run_to_its_end(job.preparation, job, end);
        }
        if (!end.has_failed()) {
            end.is_preparation = false;
            run_to_its_end(job.command, job, end);
        }
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "tare: %s\n", error.what()));
        _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
}

/// A new one, in memory that children share.
auto shared_end() {
    void* const memory = mmap(nullptr, sizeof(SupervisedEnd), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    checked(memory != MAP_FAILED ? 0 : -1, "mmap");
    const auto unmap = [](SupervisedEnd* end) { munmap(end, sizeof *end); };
    return std::unique_ptr<SupervisedEnd, decltype(unmap)>{new (memory) SupervisedEnd};
}

}  // namespace

SupervisedEnd run_supervised(const SupervisedJob& job) {
    const DeferredInterrupts interrupts;
    const auto end = shared_end();
    Pipe alive;
    malloc_trim(0);  // What a child inherits of the heap counts towards its peak.
    const pid_t supervisor = checked(fork(), "fork");
    if (supervisor == 0) {
        supervise(job, *end);
    }
    alive.writing = {};
    constexpr int between_checks_ms = 500;
    for (pollfd event{alive.reading.get(), POLLIN, 0}; poll(&event, 1, between_checks_ms) <= 0;) {
        if (DeferredInterrupts::is_noted()) {
            kill(supervisor, SIGTERM);
        }
    }
    const int status = detail::wait_for_child(supervisor);
    DeferredInterrupts::throw_if_noted();
    if (status != 0) {
        throw std::runtime_error{"the process that supervises the command has failed"};
    }
    return *end;
}

}  // namespace tare::harness
