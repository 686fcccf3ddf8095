#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "harness/live/explanation.hpp"
#include "harness/measure/counted_loop.hpp"

namespace tare::harness {
namespace {

constexpr double most_callgrind_seconds = 600;

// Callgrind ends a part of its profile before each of these.
constexpr const char* at_loop_start = "--dump-before=benchmark::State::StartKeepRunning()";
constexpr const char* at_loop_end = "--dump-before=benchmark::State::FinishKeepRunning()";
constexpr const char* at_pause = "--dump-before=benchmark::State::PauseTiming()";
constexpr const char* at_resume = "--dump-before=benchmark::State::ResumeTiming()";

/// A process under Callgrind, and the profiles of all that it became or started: a program may be a
/// script, and from 1.9.3 Google Benchmark starts itself again.
class Profiles {
public:
    [[nodiscard]] std::vector<std::string> launcher(std::vector<std::string> options) const {
        options.emplace_back("--trace-children=yes");
        std::vector<std::string> command = callgrind_command(folder_ / "%p", options);
        command.insert(command.begin(), {"env", without_usage_readings});
        return command;
    }

    void read(const std::function<void(const CallgrindPart&)>& use) const {
        for (const auto& file : std::filesystem::directory_iterator{folder_ / ""}) {
            read_callgrind_profile(file.path(), use);
        }
    }

private:
    ScratchFolder folder_;
};

void add_part(FunctionInstructions& functions, const CallgrindPart& part) {
    for (const auto& [name, instructions] : part.instructions) {
        functions[name] += instructions;
    }
}

/// What ran while the timer did, in each call of the benchmark's function.
class TimedCalls {
public:
    /// With several threads, a pause of one does not stop the others, so pauses are counted.
    explicit TimedCalls(bool is_threaded) : is_threaded_{is_threaded} {}

    void add(const CallgrindPart& part) {
        if (threads_in_loop_ > 0 && !is_paused_) {
            add_part(calls_.back(), part);
        }
        is_paused_ = part.trigger == at_pause && !is_threaded_;
        if (part.trigger == at_loop_start && threads_in_loop_++ == 0) {
            calls_.emplace_back();
        }
        threads_in_loop_ -= part.trigger == at_loop_end ? 1 : 0;
    }

    /// The call that was reported is the longest, but for the first, which is cold. It need not be
    /// the last: one more may follow, to count allocations.
    [[nodiscard]] const FunctionInstructions& reported() const {
        if (calls_.empty()) {
            throw std::runtime_error{
                "Callgrind did not see its loop start. Is Google Benchmark stripped of its "
                "symbols, or inlined by link-time optimisation?"};
        }
        return *std::ranges::max_element(calls_.begin() + (calls_.size() > 1 ? 1 : 0), calls_.end(),
                                         {}, total_of);
    }

private:
    bool is_threaded_;
    int threads_in_loop_ = 0;
    bool is_paused_ = false;
    std::vector<FunctionInstructions> calls_;
};

FunctionInstructions divided(FunctionInstructions functions, double count) {
    for (auto& [name, instructions] : functions) {
        instructions /= count;
    }
    return functions;
}

}  // namespace

FunctionCounts count_per_iteration(Program& program, const Entry& timed, double most_seconds) {
    // Callgrind is much slower, so this gives about as many iterations as the plain run had.
    constexpr double slowdown = 20;
    const Profiles profiles;
    const Results results = program.run(
        {.names = {timed.name},
         .most_seconds = most_callgrind_seconds,
         .min_seconds = std::clamp(slowdown * timed.timed_ns() / 1e9, 0.1, most_seconds),
         .launcher = profiles.launcher({at_loop_start, at_loop_end, at_pause, at_resume})});
    // Without the other entries, which are repetitions of the same length, or their aggregates.
    const Entry& counted = *std::ranges::find(results.entries, timed.name, &Entry::name);
    if (!counted.error.empty()) {
        throw std::runtime_error{"under Callgrind, " + counted.error};
    }
    if (!counted.aggregate.empty()) {
        throw std::runtime_error{"it reports only aggregates, and so not its iterations"};
    }
    TimedCalls calls{counted.is_threaded};
    profiles.read([&](const CallgrindPart& part) { calls.add(part); });
    return {divided(calls.reported(), counted.iterations),
            total_of(calls.reported()) / counted.iterations};
}

FunctionCounts count_per_range(Program& program, const Entry& timed) {
    const Profiles profiles;
    Process process = program.process_for({.names = {timed.name},
                                           .most_seconds = most_callgrind_seconds,
                                           .flags = {under_callgrind_flag},
                                           .launcher = profiles.launcher(counted_loop_options())});
    process.run_to_end();
    if (const std::string failure = program.failure_of(process); !failure.empty()) {
        throw std::runtime_error{"under Callgrind, the program " + failure};
    }
    std::vector<FunctionInstructions> loops;
    profiles.read([&](const CallgrindPart& part) {
        if (part.trigger == counted_loop_options().back()) {
            loops.push_back(part.instructions);
        }
    });
    if (loops.size() != 2) {
        throw std::runtime_error{
            "Callgrind counted nothing. The row is timed whole, or the program is stripped of its "
            "symbols"};
    }
    const double units = units_under_callgrind(timed[counter::ranges]);
    return {divided(loops[1], units), (total_of(loops[1]) - total_of(loops[0])) / units, "range"};
}

FunctionCounts count_per_run(const ShellLine& line) {
    const Profiles profiles;
    // A forked child would otherwise start with its parent's counts.
    const CommandRun run = Command{line}.run(
        most_callgrind_seconds, profiles.launcher({"--dump-before=fork", "--dump-before=vfork"}));
    if (!run.failure.empty()) {
        throw std::runtime_error{
            "under Callgrind, the command " +
            (run.was_late ? describe_lateness(most_callgrind_seconds) : run.failure)};
    }
    FunctionInstructions functions;
    profiles.read([&](const CallgrindPart& part) { add_part(functions, part); });
    return {functions, total_of(functions), "run"};
}

}  // namespace tare::harness
