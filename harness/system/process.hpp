#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/system/interrupts.hpp"
#include "harness/system/turns.hpp"

namespace tare::harness {

/// Is given a child's id, and how long its turns have taken so far.
using Watch = std::function<void(pid_t child, double seconds)>;

struct ProcessOptions {
    /// Files for its output. If empty, it shares ours.
    std::string out{};
    std::string err{};
    /// Each is NAME=VALUE, and overrides our own.
    std::vector<std::string> variables{};
    /// It is ended once its turns have taken this long; 0 is never.
    double most_seconds = 0;
    /// Set if it may take turns with another process.
    std::optional<TurnTerms> turns{};
    /// Called when the child has ended, before it is reaped. If `watch_seconds` is not 0, it is
    /// also called at that interval while the child runs.
    Watch watch{};
    double watch_seconds = 0;
};

/// A child with no shell and no input. If it is late, or this is destroyed first, it is ended with
/// all that it started.
class Process {
public:
    Process(std::vector<std::string> command, ProcessOptions options);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Starts it, or lets it go on, until it has ended or waits for another turn. Does nothing once
    /// it has ended. Throws std::system_error if it cannot be started.
    void take_turn();
    void run_to_end();

    [[nodiscard]] bool has_ended() const { return has_ended_; }
    /// How it failed, such as "exited with status 3", or nothing.
    [[nodiscard]] const std::string& failure() const { return failure_; }
    [[nodiscard]] bool was_late() const { return was_late_; }
    /// How long its turns took.
    [[nodiscard]] double seconds() const { return used_.count(); }

private:
    void start();
    /// Returns whether it asks for another turn.
    bool wait_until_it_stops(std::chrono::steady_clock::time_point began);
    [[nodiscard]] double seconds_since(std::chrono::steady_clock::time_point turn_began) const;
    void end_group();

    DeferredInterrupts interrupts_;
    std::vector<std::string> command_;
    ProcessOptions options_;
    pid_t child_ = 0;
    /// Readable once the child has ended. Before Linux 5.3 there is none, and so no time limit.
    int ended_ = -1;
    int socket_ = -1;
    std::chrono::duration<double> used_{};
    bool has_ended_ = false;
    bool was_late_ = false;
    std::string failure_;
};

// How a child failed, as the rest of a sentence that names it.
/// Empty for a status of waitpid()'s that means success.
std::string describe_status(int status);
std::string describe_lateness(double most_seconds);
/// Adds `words`, the last that it printed, unless either is empty.
std::string with_last_words(const std::string& failure, const std::string& words);

/// The last line of a file that is not empty.
std::string last_line_of(const std::string& path);

/// Runs `command` to its end. Returns its Process::failure().
std::string run_process(std::vector<std::string> command, const ProcessOptions& options = {});

}  // namespace tare::harness
