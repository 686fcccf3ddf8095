#include "harness/system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "profiler/base/child_process.hpp"

namespace tare::harness {
namespace {

using Seconds = std::chrono::duration<double>;

/// The child leads a process group of its own. `socket` becomes its turn_socket, unless it is
/// negative.
pid_t spawn(std::vector<std::string>& command, ProcessOptions options, int socket) {
    std::vector<char*> variables = detail::c_words(options.variables);
    variables.pop_back();  // The inherited ones go before the null.
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        const std::string_view name{*inherited, std::strcspn(*inherited, "=") + 1};
        if (std::ranges::none_of(options.variables,
                                 [&](const std::string& own) { return own.starts_with(name); })) {
            variables.push_back(*inherited);
        }
    }
    variables.push_back(nullptr);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    const std::unique_ptr<posix_spawnattr_t, int (*)(posix_spawnattr_t*)> owned_attributes{
        &attributes, posix_spawnattr_destroy};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)>
        owned_files{&files, posix_spawn_file_actions_destroy};
    if (socket >= 0) {
        posix_spawn_file_actions_adddup2(&files, socket, turn_socket);
    }
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (const auto& [stream, path] :
         {std::pair{STDOUT_FILENO, options.out}, {STDERR_FILENO, options.err}}) {
        if (!path.empty()) {
            posix_spawn_file_actions_addopen(&files, stream, path.c_str(),
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600);
        }
    }
    return detail::start_child(command, variables.data(), &files, &attributes);
}

}  // namespace

std::string describe_status(int status) {
    if (WIFSIGNALED(status)) {
        return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                           strsignal(WTERMSIG(status)));
    }
    return status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string describe_lateness(double most_seconds) {
    return fmt::format("had not finished after {:.3g} s", most_seconds);
}

std::string last_line_of(const std::string& path) {
    constexpr std::streamoff most_bytes = 1 << 16;
    std::ifstream file{path, std::ios::ate};
    file.seekg(std::max(std::streamoff{0}, file.tellg() - std::streampos{most_bytes}));
    std::string last;
    for (std::string line; std::getline(file, line);) {
        last = line.empty() ? last : line;
    }
    return last;
}

std::string with_last_words(const std::string& failure, const std::string& words) {
    return failure.empty() || words.empty()
               ? failure
               : fmt::format("{}, and last said: {:.200}", failure, words);
}

Process::Process(std::vector<std::string> command, ProcessOptions options)
    : command_{std::move(command)}, options_{std::move(options)} {}

Process::~Process() {
    if (child_ != 0 && !has_ended_) {
        end_group();
        detail::wait_for_child(child_);
    }
    for (const int descriptor : {ended_, socket_}) {
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
}

void Process::start() {
    std::array<int, 2> ends{-1, -1};
    if (options_.turns && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
        options_.variables.push_back(turns_variable(*options_.turns));
    }
    socket_ = ends[0];
    const std::unique_ptr<int, void (*)(const int*)> childs_end{
        socket_ >= 0 ? &ends[1] : nullptr, [](const int* end) { close(*end); }};
    child_ = spawn(command_, options_, ends[1]);
    ended_ = static_cast<int>(syscall(SYS_pidfd_open, child_, 0));
}

double Process::seconds_since(std::chrono::steady_clock::time_point turn_began) const {
    return Seconds{used_ + (std::chrono::steady_clock::now() - turn_began)}.count();
}

bool Process::wait_until_it_stops(std::chrono::steady_clock::time_point began) {
    constexpr double never = 2e6;
    const double deadline = options_.most_seconds > 0 ? options_.most_seconds : never;
    const double interval =
        options_.watch && options_.watch_seconds > 0 ? options_.watch_seconds : never;
    double next_watch = seconds() + interval;
    while (ended_ >= 0 || socket_ >= 0) {
        DeferredInterrupts::throw_if_noted();
        if (options_.watch && seconds_since(began) >= next_watch) {
            options_.watch(child_, seconds_since(began));
            next_watch = seconds_since(began) + interval;
        }
        const double left = std::min(deadline, next_watch) - seconds_since(began);
        std::array<pollfd, 2> events{{{socket_, POLLIN, 0}, {ended_, POLLIN, 0}}};
        const int ready = poll(events.data(), events.size(),
                               static_cast<int>(std::ceil(std::clamp(left, 0.0, never) * 1000)));
        was_late_ = ready == 0 && options_.most_seconds > 0 && seconds_since(began) >= deadline;
        if (was_late_ || events[1].revents != 0) {
            break;
        }
        if (char byte = 0; events[0].revents != 0 && recv(socket_, &byte, 1, 0) == 1) {
            return true;
        }
        if (events[0].revents != 0) {
            close(std::exchange(socket_, -1));
        }
    }
    return false;
}

void Process::end_group() {
    // It gets a moment to clean up after itself.
    constexpr int grace_ms = 1000;
    kill(-child_, SIGTERM);
    pollfd event{ended_, POLLIN, 0};
    poll(&event, 1, grace_ms);
    kill(-child_, SIGKILL);
}

void Process::take_turn() {
    if (has_ended_) {
        return;
    }
    const auto began = std::chrono::steady_clock::now();
    if (child_ == 0) {
        start();
    } else {
        send(socket_, "", 1, MSG_NOSIGNAL);
    }
    has_ended_ = !wait_until_it_stops(began);
    if (was_late_) {
        end_group();
        detail::wait_for_child(child_);
        failure_ = describe_lateness(options_.most_seconds);
    } else if (has_ended_) {
        if (options_.watch) {
            options_.watch(child_, seconds_since(began));
        }
        failure_ = describe_status(detail::wait_for_child(child_));
    }
    used_ += std::chrono::steady_clock::now() - began;
}

void Process::run_to_end() {
    while (!has_ended_) {
        take_turn();
    }
}

std::string run_process(std::vector<std::string> command, const ProcessOptions& options) {
    Process process{std::move(command), options};
    process.run_to_end();
    return process.failure();
}

}  // namespace tare::harness
