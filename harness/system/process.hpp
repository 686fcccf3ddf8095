#pragma once

#include <string>
#include <vector>

namespace tare::harness {

struct ProcessOptions {
    /// Files for its output. If empty, it shares ours.
    std::string out{};
    std::string err{};
    /// One more NAME=VALUE.
    std::string variable{};
    /// It is killed after this long; 0 is never.
    double most_seconds = 0;
};

/// Runs `command` to its end, with no shell and no input. Returns how it failed, such as "exited
/// with status 3", or nothing. Throws std::system_error if it cannot be started.
std::string run_process(std::vector<std::string> command, const ProcessOptions& options = {});

/// Runs `command` on our own input and output, and returns its status as a shell would give it. We
/// outlast it: an interrupt from the terminal is left to it, and a request to end is passed on.
int run_in_foreground(std::vector<std::string> command);

}  // namespace tare::harness
