#include "harness/live/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/live/placement.hpp"
#include "harness/runs/text_file.hpp"
#include "harness/system/flag_value.hpp"

namespace tare::harness {
namespace {

std::string filter_for(const std::vector<std::string>& names) {
    std::string filter;
    for (const std::string& name : names) {
        filter += (filter.empty() ? "^(" : "|") + literal_pattern(name);
    }
    return filter + ")$";
}

std::string last_words(const std::string& path) {
    std::string last = last_line_of(path);
    // From 1.8 on, Google Benchmark says this of the only kind of minimum time that 1.7 takes.
    constexpr std::string_view advice_end = "`30s` for 30-seconds.";
    if (const std::size_t at = last.rfind(advice_end); at != std::string::npos) {
        last.erase(0, at + advice_end.size());
    }
    return last;
}

}  // namespace

std::string literal_pattern(std::string_view text) {
    std::string pattern;
    for (const char character : text) {
        if (std::string_view{"\\^$.|?*+()[{"}.find(character) != std::string_view::npos) {
            pattern += '\\';
        }
        pattern += character;
    }
    return pattern;
}

Program::Program(const std::string& path, std::vector<std::string> arguments)
    : path_{path.find('/') == std::string::npos && std::filesystem::exists(path) ? "./" + path
                                                                                 : path},
      arguments_{std::move(arguments)} {
    for (const auto& [flag, way_out] :
         {std::pair{"benchmark_out", "To save the comparison, redirect --format json"},
          {"benchmark_list_tests", "To list the benchmarks, run the program alone"}}) {
        if (flag_value(arguments_, flag)) {
            throw std::runtime_error{fmt::format(
                "--{} cannot be passed to the programs, because tare sets it for each process. {}",
                flag, way_out)};
        }
    }
}

std::vector<std::string> Program::command_with(std::vector<std::string> defaults,
                                               const std::vector<std::string>& fixed) const {
    // Of two flags with one name, Google Benchmark takes the last.
    std::vector<std::string> command = std::move(defaults);
    command.insert(command.begin(), path_);
    command.insert(command.end(), arguments_.begin(), arguments_.end());
    command.insert(command.end(), fixed.begin(), fixed.end());
    return command;
}

ProcessOptions Program::options_with(double most_seconds) const {
    // Temporary files of a process that is killed go with our folder.
    return {folder_ / "out", folder_ / "err", {"TMPDIR=" + folder_ / ""}, most_seconds};
}

Program::Printed Program::list(const std::string& filter, double most_seconds) {
    Process process{command_with({}, {"--benchmark_list_tests=true", "--benchmark_format=console",
                                      "--benchmark_filter=" + filter}),
                    options_with(most_seconds)};
    process.run_to_end();
    std::ostringstream text;
    text << std::ifstream{folder_ / "out"}.rdbuf();
    return {text.str(), failure_of(process)};
}

Process Program::process_for(const Task& task) {
    const std::string out = folder_ / "results.json";
    std::filesystem::remove(out);
    // A bare number is the one form of the time that every version of Google Benchmark takes.
    const std::string length = fmt::format("--benchmark_min_time={:f}", task.min_seconds);
    std::vector<std::string> defaults = task.flags;
    std::vector<std::string> fixed{"--benchmark_out=" + out, "--benchmark_out_format=json",
                                   "--benchmark_filter=" + filter_for(task.names)};
    if (task.is_sustained) {
        fixed.insert(fixed.end(), {length, "--benchmark_repetitions=1"});
    } else {
        defaults.push_back(length);
    }
    std::vector<std::string> command = command_with(std::move(defaults), fixed);
    command.insert(command.begin(), task.launcher.begin(), task.launcher.end());

    ProcessOptions options = options_with(task.most_seconds);
    options.turns = task.turns;
    options.watch = task.watch;
    constexpr double watch_seconds = 0.005;
    options.watch_seconds = task.is_sustained ? watch_seconds : 0;
    options.variables.push_back(padding_variable(random_));
    // One untimed call of each benchmark, or a slow first iteration would be all that is timed.
    // Versions before 1.7 would refuse this as a flag, but ignore the variable. Our own programs
    // warm themselves up.
    if (const std::string warm_up = "BENCHMARK_MIN_WARMUP_TIME";
        !is_ours_ && std::getenv(warm_up.c_str()) == nullptr) {
        options.variables.push_back(warm_up + "=1e-9");
    }
    return {std::move(command), std::move(options)};
}

std::string Program::failure_of(const Process& ended) const {
    return with_last_words(ended.failure(), ended.was_late() ? "" : last_words(folder_ / "err"));
}

Results Program::results_of(const Task& task, const Process& ended) {
    std::string failure = failure_of(ended);
    Results results;
    try {
        results = parse_results(read_text_file(folder_ / "results.json"));
    } catch (const std::runtime_error& error) {
        failure = failure.empty() ? fmt::format("left no results: {}", error.what()) : failure;
    }
    is_ours_ = is_ours_ || is_ours(results);
    const bool says_why = std::ranges::any_of(
        results.entries, [](const Entry& entry) { return !entry.error.empty(); });
    for (const std::string& name : task.names) {
        if ((!failure.empty() && !says_why) ||
            std::ranges::count(results.entries, name, &Entry::name) == 0) {
            Entry& entry = results.entries.emplace_back();
            entry.name = name;
            entry.error = "the program " + (failure.empty() ? "did not report it" : failure);
        }
    }
    return results;
}

Results Program::run(const Task& task) {
    Process process = process_for(task);
    process.run_to_end();
    return results_of(task, process);
}

}  // namespace tare::harness
