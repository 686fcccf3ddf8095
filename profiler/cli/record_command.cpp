#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include <tare/detail/posix_clock.hpp>
#include <tare/rank.hpp>

#include "profiler/analysis/native/recording_beside.hpp"
#include "profiler/analysis/perf/function_join.hpp"
#include "profiler/base/atomic_file.hpp"
#include "profiler/base/child_process.hpp"
#include "profiler/base/file_locks.hpp"
#include "profiler/cli/reading_progress.hpp"
#include "profiler/cli/trace_commands.hpp"
#include "profiler/control/own_name.hpp"
#include "profiler/control/part_names.hpp"
#include "profiler/control/settings.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/decode/native/input_file.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

/// Reserves the trace's name while it lives, and points readers of that name to the part files.
class PartsList {
public:
    explicit PartsList(const fs::path& out) : file_{out.native() + detail::parts_list_suffix} {
        // The timestamp avoids files left by an earlier run with the same process id.
        const std::string start =
            fmt::format("{}.{}-{}.", out.filename().string(),
                        detail::read_posix_clock(CLOCK_REALTIME) / 1000, getpid());
        prefix_ = fs::absolute(out).parent_path() / start;
        file_.write(start);
        name_ = detail::take_name({.wanted = out, .suffix = detail::parts_list_suffix}, file_);
    }
    PartsList(const PartsList&) = delete;
    PartsList& operator=(const PartsList&) = delete;
    ~PartsList() {
        if (!is_kept_) {
            unlink(name_.file.c_str());
        }
    }

    /// The output path. It differs from the requested path if another run has reserved that.
    [[nodiscard]] const fs::path& out() const { return name_.name; }
    [[nodiscard]] const fs::path& prefix() const { return prefix_; }
    void keep() { is_kept_ = true; }

private:
    detail::AtomicFile file_;
    fs::path prefix_;
    detail::TakenName name_;
    bool is_kept_ = false;
};

/// Runs `command` on tare's standard streams, and returns its exit status as a shell would. tare
/// outlives the command: it leaves terminal interrupts to it, and forwards termination signals.
int run_in_foreground(std::vector<std::string> command) {
    static constinit std::atomic<pid_t> child{0};
    // A child inherits an ignored signal, but not a handler.
    std::map<int, sighandler_t> usual;
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
        usual[signal] = std::signal(signal, [](int caught) {
            if (const pid_t running = child;
                running > 0 && (caught == SIGTERM || caught == SIGHUP)) {
                kill(running, caught);
            }
        });
        if (usual[signal] == SIG_IGN) {
            static_cast<void>(std::signal(signal, SIG_IGN));
        }
    }
    child = detail::start_child(command);
    const int status = detail::wait_for_child(child);
    for (const auto& [signal, handler] : usual) {
        static_cast<void>(std::signal(signal, handler));
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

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
            advice = " Reserve more with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384.";
        } else if (cause.find("libstdc++") != std::string::npos) {
            advice = " The program has an older libstdc++ than tare. LD_PRELOAD tare's version.";
        }
        warnings.push_back(fmt::format("{}.{}", cause, advice));
    }
}

/// The parts whose processes have exited. Warns of each process that is still running.
std::vector<detail::RecordedPart> finished_parts(const fs::path& prefix,
                                                 std::vector<std::string>& warnings) {
    std::vector<detail::RecordedPart> parts = detail::find_parts(prefix);
    std::erase_if(parts, [&](const detail::RecordedPart& part) {
        const bool is_running =
            detail::is_locked_for_writing(detail::InputFile{part.path}.descriptor());
        if (is_running) {
            warnings.push_back(
                fmt::format("process {} is still running, and goes on recording to {}.",
                            part.process, part.path.string()));
        }
        return is_running;
    });
    return parts;
}

/// Runs `use_perf`. If perf fails, the ranges are still recorded.
void warn_if_perf_fails(std::vector<std::string>& warnings, auto use_perf) {
    try {
        use_perf();
    } catch (const std::runtime_error& error) {
        warnings.push_back(fmt::format("the trace has no functions, because {}.", error.what()));
    }
}

/// Returns false, and writes no trace, if the parts and the samples are empty.
bool replace_with_trace(const std::vector<detail::RecordedPart>& parts,
                        std::optional<detail::PerfSamples> samples, const fs::path& out) {
    const ReadingProgress progress;
    std::vector<detail::ProcessTrace> processes = detail::load_parts(parts);
    if (samples) {
        samples->processes.erase(static_cast<std::uint32_t>(getpid()));
        processes = join_functions(std::move(processes), std::move(*samples));
    }
    const std::optional<Trace> trace = detail::join_processes(processes);
    if (trace) {
        trace->save(out);
    }
    for (const detail::RecordedPart& part : parts) {
        fs::remove(part.path);
    }
    return trace.has_value();
}

}  // namespace

Outcome record_command(const RecordArguments& arguments) {
    std::vector<std::string> command = arguments.command;
    command.insert(command.end(), arguments.after_dashes.begin(), arguments.after_dashes.end());
    if (command.empty()) {
        throw std::runtime_error{
            "there is no command to record. For example: tare record -- ./app"};
    }
    if (arguments.has_functions && detail::mode_from_environment() != nullptr) {
        throw std::runtime_error{
            "--functions joins perf's samples with a timeline, and TARE_MODE=sample records none. "
            "Unset it."};
    }
    const fs::path wanted = detail::expand_path(arguments.out_path, getpid(), rank());
    detail::format_of(wanted);
    detail::check_writable(wanted);
    PartsList list{wanted};
    const fs::path& out = list.out();
    const fs::path& prefix = list.prefix();
    const fs::path loader = fs::absolute(detail::library_folder()) / detail::loader_file_name;
    if (exists(loader)) {
        setenv("NVTX_INJECTION64_PATH", loader.c_str(), 1);
    }
    setenv(detail::parts_prefix_variable, prefix.c_str(), 1);

    Outcome outcome;
    std::optional<detail::PerfRecording> perf;
    if (arguments.has_functions) {
        warn_if_perf_fails(outcome.warnings, [&] { perf.emplace(prefix, arguments.perf); });
    }
    // The user should not have to wait for a long run to learn of it.
    for (const std::string& warning : std::exchange(outcome.warnings, {})) {
        std::cerr << "Warning: " << printable(warning) << '\n';
    }
    outcome.status = run_in_foreground(command);
    std::optional<detail::PerfSamples> samples;
    if (perf) {
        warn_if_perf_fails(outcome.warnings, [&] { samples = perf->finish(); });
    }
    if (samples && samples->lost > 0) {
        outcome.warnings.push_back(fmt::format(
            "perf lost {} samples, so the functions' times are too low. Lower --frequency.",
            samples->lost));
    }
    try {
        take_load_failures(prefix, outcome.warnings);
        const bool has_sampled = samples.has_value();
        const bool is_written =
            replace_with_trace(finished_parts(prefix, outcome.warnings), std::move(samples), out);
        if (!is_written && has_sampled) {
            outcome.warnings.push_back(fmt::format(
                "{} recorded no range and ran too briefly for a sample, so {} was not written.",
                command.front(), out.string()));
        } else if (!is_written && !exists(loader)) {
            outcome.warnings.push_back(
                fmt::format("{} was not written, and this build has no NVTX collector. Install the "
                            "CUDA Toolkit, which has NVTX's headers, "
                            "and build tare with -DTARE_CUDA=ON.",
                            out.string()));
        } else if (!is_written) {
            outcome.warnings.push_back(
                fmt::format("{}{} was not written.",
                            outcome.warnings.empty()
                                ? command.front() + " made no NVTX call and recorded no range, so "
                                : "",
                            out.string()));
        } else if (out != wanted) {
            outcome.warnings.push_back(fmt::format(
                "{} is another run's trace, so this run wrote {}.", wanted.string(), out.string()));
        }
    } catch (const std::exception& error) {
        list.keep();
        throw std::runtime_error{
            fmt::format("{}. Each process's trace is still in {}*", error.what(), prefix.string())};
    }
    return outcome;
}

}  // namespace tare::cli
