#include "harness/live/program.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/text_file.hpp"
#include "harness/system/process.hpp"

namespace tare::harness {
namespace {

/// Processes of one binary differ more than the moments of one process do, so many short ones beat
/// a few long ones. A bare number is the one form that every version of the library takes.
constexpr const char* brief_flag = "--benchmark_min_time=0.005";

std::string filter_for(const std::vector<std::string>& names) {
    std::string filter;
    for (const std::string& name : names) {
        filter += filter.empty() ? "^(" : "|";
        for (const char character : name) {
            filter += std::string_view{"\\^$.|?*+()[{"}.find(character) != std::string_view::npos
                          ? "\\"
                          : "";
            filter += character;
        }
    }
    return "--benchmark_filter=" + filter + ")$";
}

std::vector<std::string> lines_of(const std::string& path) {
    std::vector<std::string> lines;
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
        if (!line.empty()) {
            lines.push_back(line);
        }
    }
    return lines;
}

std::string last_words(const std::filesystem::path& path) {
    const std::vector<std::string> lines = lines_of(path);
    std::string line = lines.empty() ? "" : lines.back();
    // From 1.8 on, the library says this of the only kind of minimum time that 1.7 takes.
    constexpr std::string_view advice_end = "`30s` for 30-seconds.";
    if (const std::size_t at = line.rfind(advice_end); at != std::string::npos) {
        line.erase(0, at + advice_end.size());
    }
    return line;
}

}  // namespace

Program::Program(const std::string& path, std::vector<std::string> arguments, double most_seconds)
    : path_{path.find('/') == std::string::npos && std::filesystem::exists(path) ? "./" + path
                                                                                 : path},
      arguments_{std::move(arguments)},
      most_seconds_{most_seconds} {}

std::string Program::launch(std::vector<std::string> flags) {
    // The user's own come after ours, to override them, but for the last, which picks the rows.
    flags.insert(flags.end() - 1, arguments_.begin(), arguments_.end());
    flags.insert(flags.begin(), path_);
    // The environment's size sets where the stack lies, if addresses are not randomised.
    const std::string padding = "TARE_PADDING=" + std::string(random_() % 4096, 'x');
    std::string failure =
        run_process(std::move(flags), {folder_ / "out", folder_ / "err", padding, most_seconds_});
    if (const std::string said = failure.empty() ? "" : last_words(folder_ / "err");
        !said.empty()) {
        failure += fmt::format(", and last said: {:.200}", said);
    }
    return failure;
}

std::vector<std::string> Program::list(const std::string& filter) {
    const auto listed = [&](const std::string& pattern) {
        const std::string failure =
            launch({"--benchmark_list_tests=true", "--benchmark_format=console",
                    "--benchmark_filter=" + pattern});
        return std::pair{failure,
                         failure.empty() ? lines_of(folder_ / "out") : std::vector<std::string>{}};
    };
    std::vector<std::string> names = listed(filter).second;
    // Its own logging is what it prints when nothing matches, and what changes from run to run.
    const std::vector<std::string> logged = listed("^$").second;
    const std::vector<std::string> again = logged.empty() ? names : listed(filter).second;
    std::set<std::string> left{again.begin(), again.end()};
    for (const std::string& line : logged) {
        left.erase(line);
    }
    std::erase_if(names, [&](const std::string& name) { return left.erase(name) == 0; });
    if (names.empty()) {
        if (const auto [trouble, all] = listed("."); all.size() <= logged.size()) {
            throw std::runtime_error{fmt::format(
                "{}: it {} when asked for its benchmarks. Is it a Google Benchmark program?", path_,
                trouble.empty() ? "named none" : trouble)};
        }
    }
    return names;
}

std::vector<std::string> Program::files() {
    // As ldd does. A static program runs instead, and then only lists.
    run_process({path_, "--benchmark_list_tests=true"},
                {folder_ / "out", folder_ / "err", "LD_TRACE_LOADED_OBJECTS=1", most_seconds_});
    std::vector<std::string> files{path_};
    for (const std::string& line : lines_of(folder_ / "out")) {
        if (const std::size_t arrow = line.find(" => "); arrow != std::string::npos) {
            files.push_back(line.substr(arrow + 4, line.rfind(" (") - arrow - 4));
        }
    }
    return files;
}

Results Program::run(const std::vector<std::string>& names, const std::vector<std::string>& more) {
    const std::string out = folder_ / "results.json";
    std::filesystem::remove(out);
    std::vector<std::string> flags{brief_flag, "--benchmark_out=" + out,
                                   "--benchmark_out_format=json"};
    flags.insert(flags.end(), more.begin(), more.end());
    flags.push_back(filter_for(names));
    std::string failure = launch(std::move(flags));
    Results results;
    try {
        results = parse_results(read_text_file(out));
    } catch (const std::runtime_error& error) {
        failure = failure.empty() ? fmt::format("left no results: {}", error.what()) : failure;
    }
    const bool says_why = std::ranges::any_of(
        results.entries, [](const Entry& entry) { return !entry.error.empty(); });
    for (const std::string& name : names) {
        if ((!failure.empty() && !says_why) ||
            std::ranges::count(results.entries, name, &Entry::name) == 0) {
            Entry& entry = results.entries.emplace_back();
            entry.name = name;
            entry.error = "the program " + (failure.empty() ? "did not report it" : failure);
        }
    }
    return results;
}

}  // namespace tare::harness
