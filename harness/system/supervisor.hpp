#pragma once

#include <string>
#include <vector>

#include "harness/system/stopwatch.hpp"

/// Runs a program under a process of its own, the supervisor. That is a subreaper, so it can
/// account for all that the program starts and end it, daemons too. It does so even if this process
/// is killed.
namespace tare::harness {

struct SupervisedJob {
    std::vector<std::string> command;
    /// If not empty, it runs first. The processes that it leaves live until `command` has ended.
    std::vector<std::string> preparation;
    /// For both. An empty folder is ours. A variable is NAME=VALUE, or NAME to remove it.
    std::string folder;
    std::vector<std::string> variables;
    /// The file for standard error. Standard output is discarded.
    std::string err;
    /// For each of the two.
    double most_seconds;
};

/// What one run of a command took, with all of its processes.
struct Usage {
    double wall_ns = 0;
    double cpu_ns = 0;
    /// The largest resident set of any one process.
    double peak_bytes = 0;
    /// Through write() and its like, and so not through mapped files.
    double written_bytes = 0;
};

/// How the last of a job's programs that was started has ended.
struct SupervisedEnd {
    bool is_preparation = false;
    Stopwatch since_exec{};
    Usage usage{};
    /// As waitpid() gives it.
    int status = 0;
    bool was_late = false;
    bool read_input = false;
    bool left_processes = false;

    [[nodiscard]] bool has_failed() const { return status != 0 || was_late || read_input; }
};

/// The calling thread must be the only one. Throws std::system_error if no process can be made.
SupervisedEnd run_supervised(const SupervisedJob& job);

}  // namespace tare::harness
