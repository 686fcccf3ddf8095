#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>
#include <tare/rank.hpp>

#include "harness/cli/commands.hpp"
#include "harness/system/process.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/formats/atomic_file.hpp"
#include "profiler/formats/trace_format.hpp"
#include "profiler/nvtx/parts.hpp"
#include "profiler/trace/merge.hpp"

namespace tare::harness {
namespace {

namespace fs = std::filesystem;

fs::path collector_path() {
    const fs::path path = fs::absolute(detail::library_folder()) / detail::collector_file_name;
    if (!exists(path)) {
        throw std::runtime_error{
            "this build has no NVTX collector. Install the CUDA Toolkit, which has NVTX's headers, "
            "and build tare with -DTARE_CUDA=ON."};
    }
    return path;
}

struct Part {
    fs::path path;
    pid_t process;
};

/// Those that were saved. It explains the others.
std::vector<Part> find_parts(const fs::path& prefix, std::vector<std::string>& warnings) {
    std::vector<Part> parts;
    const std::string start = prefix.filename();
    for (const fs::path& file : fs::directory_iterator{prefix.parent_path()}) {
        if (const std::string name = file.filename(); name.starts_with(start)) {
            parts.push_back(
                {file, static_cast<pid_t>(std::strtol(&name[start.size()], nullptr, 10))});
        }
    }
    std::ranges::sort(parts, {}, &Part::process);
    std::erase_if(parts, [&](const Part& part) {
        if (file_size(part.path) > 0) {
            return false;
        }
        if (part.process > 0 && kill(part.process, 0) == 0) {
            warnings.push_back(fmt::format("process {} is still running, and will save to {}.",
                                           part.process, part.path.string()));
        } else {
            warnings.push_back(
                fmt::format("process {} made NVTX calls but saved none: it was killed, or left by "
                            "_exit or exec.",
                            part.process));
            fs::remove(part.path);
        }
        return true;
    });
    return parts;
}

void join_parts(const std::vector<Part>& parts, const fs::path& out) {
    if (parts.size() == 1 && out.extension() == ".json" &&
        (!exists(symlink_status(out)) || is_regular_file(symlink_status(out)))) {
        rename(parts.front().path, out);
        return;
    }
    std::vector<detail::NamedTrace> traces;
    traces.reserve(parts.size());
    for (const Part& part : parts) {
        traces.push_back({fmt::format("process {}", part.process), load_trace(part.path)});
    }
    detail::merge(traces).trace.save(out);
    for (const Part& part : parts) {
        fs::remove(part.path);
    }
}

}  // namespace

Outcome record_command(const RecordArguments& arguments) {
    std::vector<std::string> command = arguments.command;
    command.insert(command.end(), arguments.after_dashes.begin(), arguments.after_dashes.end());
    if (command.empty()) {
        throw std::runtime_error{
            "there is no command to record. For example: tare record -o trace.json -- ./app"};
    }
    const fs::path out = detail::expand_path(arguments.out_path, getpid(), rank());
    detail::format_of(out);
    detail::check_writable(out);
    // The time keeps apart what an earlier run with this process id left behind.
    const fs::path prefix =
        fmt::format("{}.{}-{}.", fs::absolute(out).string(), std::time(nullptr), getpid());
    setenv("NVTX_INJECTION64_PATH", collector_path().c_str(), 1);
    setenv(detail::parts_prefix_variable, prefix.c_str(), 1);

    Outcome outcome{"", run_in_foreground(command)};
    try {
        const std::vector<Part> parts = find_parts(prefix, outcome.warnings);
        if (parts.empty()) {
            outcome.warnings.push_back(fmt::format(
                "{}{} was not written.",
                outcome.warnings.empty() ? command.front() + " made no NVTX call, so " : "",
                out.string()));
        } else {
            join_parts(parts, out);
        }
    } catch (const std::exception& error) {
        throw std::runtime_error{
            fmt::format("{}. Each process's trace is still in {}*", error.what(), prefix.string())};
    }
    return outcome;
}

}  // namespace tare::harness
