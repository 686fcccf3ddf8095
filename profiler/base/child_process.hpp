#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>
#include <vector>

namespace tare::detail {

/// The array that exec() takes. It points into `words`, and ends with a null.
inline std::vector<char*> c_words(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// Starts `command` with no shell. The other arguments are those of posix_spawnp(). Throws
/// std::system_error if it cannot be started.
inline pid_t start_child(std::vector<std::string>& command, char* const* variables = environ,
                         const posix_spawn_file_actions_t* files = nullptr,
                         const posix_spawnattr_t* attributes = nullptr) {
    const std::vector<char*> argv = c_words(command);
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, argv[0], files, attributes, argv.data(), variables);
        error != 0) {
        throw std::system_error{error, std::generic_category(),
                                command.front() + ": cannot be started"};
    }
    return child;
}

/// Returns the status that waitpid() gives.
inline int wait_for_child(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

}  // namespace tare::detail
