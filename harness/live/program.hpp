#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "harness/runs/results.hpp"
#include "harness/system/process.hpp"
#include "harness/system/scratch_folder.hpp"

namespace tare::harness {

/// Processes of one binary differ more than the moments of one process do, so many short ones beat
/// a few long ones.
inline constexpr double brief_seconds = 0.002;

/// What one process is to do.
struct Task {
    std::vector<std::string> names;
    double most_seconds;
    /// For each benchmark.
    double min_seconds = brief_seconds;
    std::optional<TurnTerms> turns{};
    std::vector<std::string> flags{};
    /// The command that runs the program, such as Valgrind's.
    std::vector<std::string> launcher{};
    /// Its length is then ours to set, whatever the user's arguments say, and `watch` is called
    /// while it runs as well as at its end.
    bool is_sustained = false;
    Watch watch{};
};

/// `text` as a regular expression of Google Benchmark's that matches only that.
std::string literal_pattern(std::string_view text);

/// Any Google Benchmark executable. It has one process at a time.
class Program {
public:
    /// `arguments` go to every process, after ours. Throws std::runtime_error if one of them would
    /// keep the results from us.
    Program(const std::string& path, std::vector<std::string> arguments);

    [[nodiscard]] const std::string& path() const { return path_; }
    /// Its results have shown it to be bench_profiler or a tare::Bench.
    [[nodiscard]] bool is_known_as_ours() const { return is_ours_; }

    struct Printed {
        std::string text;
        std::string failure;  ///< Empty unless it failed.
    };
    /// What it prints when asked to list the benchmarks that `filter` selects.
    Printed list(const std::string& filter, double most_seconds);

    /// A process for `task`, which has not started yet.
    Process process_for(const Task& task);
    /// How the process failed, with its last output. Empty if it succeeded.
    [[nodiscard]] std::string failure_of(const Process& ended) const;
    /// Each of the task's benchmarks that it did not report has an error.
    Results results_of(const Task& task, const Process& ended);

    /// All three steps.
    Results run(const Task& task);

private:
    /// The user's arguments may override `defaults`, but not `fixed`.
    [[nodiscard]] std::vector<std::string> command_with(
        std::vector<std::string> defaults, const std::vector<std::string>& fixed) const;
    [[nodiscard]] ProcessOptions options_with(double most_seconds) const;

    std::string path_;
    std::vector<std::string> arguments_;
    bool is_ours_ = false;
    ScratchFolder folder_;
    std::mt19937 random_{std::random_device{}()};
};

inline bool is_ours(const Results& results) {
    return results.context.contains(context_key::format);
}

struct Listing {
    /// In the program's order, without whatever else it prints.
    std::vector<std::string> names;
    /// How long the program takes to start and list them.
    double start_up_seconds = 0;
};

/// The benchmarks that `filter` selects. Throws std::runtime_error if the program has none at all,
/// or is no Google Benchmark program.
Listing list_benchmarks(Program& program, const std::string& filter, double most_seconds);

}  // namespace tare::harness
