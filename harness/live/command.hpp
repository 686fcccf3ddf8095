#pragma once

#include <random>
#include <string>
#include <vector>

#include "harness/runs/run.hpp"
#include "harness/system/scratch_folder.hpp"
#include "harness/system/supervisor.hpp"

namespace tare::harness {

/// A line for the shell, as a user gave it.
struct ShellLine {
    std::string text;
    /// Another line, which runs untimed before each run.
    std::string preparation{};
    /// Where both run; empty for the working folder.
    std::string folder{};
    /// What "$@" stands for in `text`.
    std::vector<std::string> arguments{};
    /// Each is NAME=VALUE, or NAME to remove it.
    std::vector<std::string> variables{};
};

struct CommandRun {
    Usage usage;
    /// Such as "exited with status 3". Empty if it succeeded.
    std::string failure;
    bool was_late;
    /// It exited while processes that it had started still ran.
    bool left_processes;

    [[nodiscard]] double seconds() const { return usage.wall_ns / 1e9; }
    /// As a process with one iteration of the benchmark `name`. Messages call the command `text`.
    [[nodiscard]] Results as_process(const std::string& name, const std::string& text) const;
};

/// Any command, to be run whole and many times. No process or temporary file of a run outlives
/// this.
class Command {
public:
    explicit Command(ShellLine line);

    /// `launcher` is a command that runs the shell, such as Valgrind's. Throws std::runtime_error
    /// if the preparation fails.
    CommandRun run(double most_seconds, const std::vector<std::string>& launcher = {});

    [[nodiscard]] const ShellLine& line() const { return line_; }
    /// The file with the last run's standard error.
    [[nodiscard]] std::string errors_path() const { return folder_ / "err"; }
    /// The executable files that words of its line name.
    [[nodiscard]] std::vector<std::string> executables() const;

private:
    [[nodiscard]] std::string failure_of(const SupervisedEnd& end, double most_seconds) const;

    ShellLine line_;
    ScratchFolder folder_;
    std::mt19937 random_{std::random_device{}()};
};

/// The warning for a command that has `left_processes`.
std::string warning_of_leftovers(const std::string& name);

}  // namespace tare::harness
