#include "harness/system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <system_error>

#include <fmt/format.h>

namespace tare::harness {
namespace {

pid_t start(std::vector<std::string>& command, ProcessOptions options, bool has_input) {
    std::vector<char*> argv(command.size() + 1);
    std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });
    std::vector<char*> variables;
    if (!options.variable.empty()) {
        variables.push_back(options.variable.data());
    }
    for (char** variable = environ; *variable != nullptr; ++variable) {
        variables.push_back(*variable);
    }
    variables.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (!has_input) {
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    for (const auto& [stream, path] :
         {std::pair{STDOUT_FILENO, options.out}, {STDERR_FILENO, options.err}}) {
        if (!path.empty()) {
            posix_spawn_file_actions_addopen(&files, stream, path.c_str(),
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600);
        }
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), variables.data());
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw std::system_error{error, std::generic_category(),
                                command.front() + ": cannot be started"};
    }
    return child;
}

/// Sleeps rather than polls, so as not to disturb what is measured. Before Linux 5.3 it cannot
/// tell.
bool outlasts(pid_t child, double seconds) {
    pollfd ended{static_cast<int>(syscall(SYS_pidfd_open, child, 0)), POLLIN, 0};
    if (ended.fd < 0) {
        return false;
    }
    const int ready = poll(&ended, 1, static_cast<int>(std::min(seconds * 1000, 2e9)));
    close(ended.fd);
    return ready == 0;
}

int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

}  // namespace

std::string run_process(std::vector<std::string> command, const ProcessOptions& options) {
    const pid_t child = start(command, options, false);
    const bool is_late = options.most_seconds > 0 && outlasts(child, options.most_seconds);
    if (is_late) {
        kill(child, SIGKILL);
    }
    const int status = wait_for(child);
    if (is_late) {
        return fmt::format("had not finished after {:g} s", options.most_seconds);
    }
    if (WIFSIGNALED(status)) {
        return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                           strsignal(WTERMSIG(status)));
    }
    return status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

int run_in_foreground(std::vector<std::string> command) {
    static constinit std::atomic<pid_t> child{0};
    // Handlers, unlike ignoring, are not inherited.
    std::map<int, sighandler_t> usual;
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
        usual[signal] = std::signal(signal, [](int caught) {
            if (const pid_t running = child;
                running > 0 && (caught == SIGTERM || caught == SIGHUP)) {
                kill(running, caught);
            }
        });
        if (usual[signal] == SIG_IGN) {
            static_cast<void>(std::signal(signal, SIG_IGN));
        }
    }
    child = start(command, {}, true);
    const int status = wait_for(child);
    for (const auto& [signal, handler] : usual) {
        static_cast<void>(std::signal(signal, handler));
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace tare::harness
