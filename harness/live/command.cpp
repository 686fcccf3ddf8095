#include "harness/live/command.hpp"

#include <unistd.h>

#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/live/placement.hpp"
#include "harness/system/process.hpp"

namespace tare::harness {

Results CommandRun::as_process(const std::string& name, const std::string& text) const {
    Entry entry;
    entry.name = name;
    entry.error = failure.empty() ? "" : fmt::format("\"{}\" {}", text, failure);
    entry.iterations = 1;
    entry.real_time_ns = usage.wall_ns;
    entry.cpu_time_ns = usage.cpu_ns;
    entry.counters[counter::peak_bytes] = usage.peak_bytes;
    Results process{{}, {std::move(entry)}, {}};
    if (left_processes && failure.empty()) {
        process.warnings.push_back(warning_of_leftovers('"' + text + '"'));
    }
    return process;
}

Command::Command(ShellLine line) : line_{std::move(line)} {
    if (line_.text.find_first_not_of(" \t\n") == std::string::npos) {
        throw std::runtime_error{"a command is empty"};
    }
    if (!line_.folder.empty() && !std::filesystem::is_directory(line_.folder)) {
        throw std::runtime_error{fmt::format("--in {}: there is no such folder", line_.folder)};
    }
    std::filesystem::create_directory(folder_ / "tmp");
}

CommandRun Command::run(double most_seconds, const std::vector<std::string>& launcher) {
    SupervisedJob job{launcher, {}, line_.folder, line_.variables, errors_path(), most_seconds};
    job.command.insert(job.command.end(), {"/bin/sh", "-c", line_.text, "sh"});
    job.command.insert(job.command.end(), line_.arguments.begin(), line_.arguments.end());
    if (!line_.preparation.empty()) {
        job.preparation = {"/bin/sh", "-c", line_.preparation, "sh"};
    }
    job.variables.insert(job.variables.end(),
                         {"TMPDIR=" + folder_ / "tmp", padding_variable(random_)});
    const SupervisedEnd end = run_supervised(job);
    const std::string failure = failure_of(end, most_seconds);
    if (end.is_preparation) {
        throw std::runtime_error{fmt::format("--prepare \"{}\" {}", line_.preparation, failure)};
    }
    return {end.usage, failure, end.was_late && !end.read_input, end.left_processes};
}

std::string Command::failure_of(const SupervisedEnd& end, double most_seconds) const {
    if (!end.has_failed()) {
        return "";
    }
    if (end.read_input) {
        return "reads its standard input, but has none. Redirect that inside the command, with "
               "<FILE or </dev/null";
    }
    return end.was_late ? describe_lateness(most_seconds) + ". If it needs longer, raise --timeout"
                        : with_last_words(describe_status(end.status), last_line_of(errors_path()));
}

std::vector<std::string> Command::executables() const {
    std::vector<std::string> found;
    std::istringstream words{line_.text};
    for (std::string word; words >> word;) {
        std::erase_if(word, [](char letter) { return letter == '"' || letter == '\''; });
        const std::filesystem::path path = std::filesystem::path{line_.folder} / word;
        if (std::error_code unknown;
            is_regular_file(path, unknown) && access(path.c_str(), X_OK) == 0) {
            found.push_back(canonical(path));
        }
    }
    return found;
}

std::string warning_of_leftovers(const std::string& name) {
    return fmt::format(
        "{} exits while processes that it started still run. They are ended then, so their "
        "later work is not measured.",
        name);
}

}  // namespace tare::harness
