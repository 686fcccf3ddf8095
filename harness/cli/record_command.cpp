#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>
#include <tare/rank.hpp>

#include "harness/cli/commands.hpp"
#include "harness/cli/reading_progress.hpp"
#include "harness/system/process.hpp"
#include "profiler/analysis/merge.hpp"
#include "profiler/base/atomic_file.hpp"
#include "profiler/control/parts.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/control/trace_format.hpp"

namespace tare::harness {
namespace {

namespace fs = std::filesystem;

struct Part {
    fs::path path;
    pid_t process;
};

/// Explains why the collector could not be loaded, and removes the file that said so.
void take_load_failures(fs::path prefix, std::vector<std::string>& warnings) {
    const fs::path path = prefix += detail::load_failures_name;
    std::set<std::string> causes;
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
        causes.insert(line);
    }
    fs::remove(path);
    for (const std::string& cause : causes) {
        const char* advice = "";
        if (cause.find("static TLS") != std::string::npos) {
            advice = " Give it more with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384.";
        } else if (cause.find("libstdc++") != std::string::npos) {
            advice = " The program has an older libstdc++ than tare. Name tare's in LD_PRELOAD.";
        }
        warnings.push_back(fmt::format("{}.{}", cause, advice));
    }
}

/// Those of processes that have ended. It explains the others.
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
        // A recording holds the lock on its file.
        const int file = open(part.path.c_str(), O_RDONLY | O_CLOEXEC);
        const bool is_running = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        close(file);
        if (is_running) {
            warnings.push_back(
                fmt::format("process {} is still running, and goes on recording to {}.",
                            part.process, part.path.string()));
        }
        return is_running;
    });
    return parts;
}

void join_parts(const std::vector<Part>& parts, const fs::path& out) {
    const ReadingProgress progress;
    // Each stays open until the end.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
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
    const fs::path loader = fs::absolute(detail::library_folder()) / detail::loader_file_name;
    if (exists(loader)) {
        setenv("NVTX_INJECTION64_PATH", loader.c_str(), 1);
    }
    setenv(detail::parts_prefix_variable, prefix.c_str(), 1);

    Outcome outcome{"", run_in_foreground(command)};
    try {
        take_load_failures(prefix, outcome.warnings);
        const std::vector<Part> parts = find_parts(prefix, outcome.warnings);
        if (parts.empty() && !exists(loader)) {
            outcome.warnings.push_back(
                fmt::format("{} was not written, and this build has no NVTX collector. Install the "
                            "CUDA Toolkit, which has NVTX's headers, "
                            "and build tare with -DTARE_CUDA=ON.",
                            out.string()));
        } else if (parts.empty()) {
            outcome.warnings.push_back(
                fmt::format("{}{} was not written.",
                            outcome.warnings.empty()
                                ? command.front() + " made no NVTX call and recorded no range, so "
                                : "",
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
