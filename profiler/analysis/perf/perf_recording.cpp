#include "profiler/analysis/perf/perf_recording.hpp"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/base/child_process.hpp"

namespace tare::detail {
namespace {

constexpr int control_descriptor = 3;

/// The two ends of a channel. Neither is a standard stream, nor the control descriptor.
std::array<Descriptor, 2> connected_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot talk to perf"};
    }
    const auto moved_up = [](Descriptor end) {
        return Descriptor{fcntl(end.get(), F_DUPFD_CLOEXEC, control_descriptor + 1)};
    };
    return {moved_up(Descriptor{ends[0]}), moved_up(Descriptor{ends[1]})};
}

bool is_installed(const char* program) {
    const char* const path = std::getenv("PATH");
    std::istringstream folders{path != nullptr ? path : ""};
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (access((std::filesystem::path{folder} / program).c_str(), X_OK) == 0) {
            return true;
        }
    }
    return false;
}

enum class Code : std::uint8_t { user, user_and_kernel };

/// Asks the kernel for a timer in this process, as perf will.
bool may_sample(Code code) {
    perf_event_attr event{};
    event.size = sizeof(event);
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.disabled = event.exclude_hv = 1;
    event.exclude_kernel = code == Code::user ? 1 : 0;
    return static_cast<bool>(Descriptor{
        static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC))});
}

}  // namespace

std::string_view perf_unavailable() {
    if (!is_installed("perf")) {
        return "perf is not installed. Debian has it in linux-perf, Ubuntu in linux-tools-generic, "
               "and Fedora in perf";
    }
    return may_sample(Code::user)
               ? ""
               : "this user may not use perf. Run `sudo sysctl kernel.perf_event_paranoid=2`; in a "
                 "container, also add --cap-add PERFMON";
}

pid_t PerfRecording::start_perf(std::vector<std::string> command, int out, int kept) const {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner{
        &files, posix_spawn_file_actions_destroy};
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, messages_.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, kept, control_descriptor);
    // In a group of its own, it outlasts a Ctrl-C that the program takes its time over.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    return start_child(command, environ, &files, &attributes);
}

PerfRecording::PerfRecording(const std::filesystem::path& prefix, const PerfOptions& options)
    : data_{prefix.native() + "perf.data"}, messages_{prefix.native() + "perf.log"} {
    if (const std::string_view cause = perf_unavailable(); !cause.empty()) {
        throw std::runtime_error{std::string{cause}};
    }
    auto [own_end, perfs_end] = connected_pair();
    // cpu-clock needs no hardware counter, which most virtual machines lack.
    std::vector<std::string> command{"perf",
                                     "record",
                                     "--event",
                                     "cpu-clock",
                                     "--clockid",
                                     "mono",
                                     "--freq",
                                     std::to_string(options.frequency),
                                     "--call-graph",
                                     options.call_graph,
                                     "--no-buildid",
                                     "--no-buildid-cache",
                                     "--no-bpf-event",
                                     "--output",
                                     data_,
                                     "--pid",
                                     std::to_string(getpid()),
                                     "--delay",
                                     "-1",
                                     "--control",
                                     fmt::format("fd:{0},{0}", control_descriptor)};
    // perf then leaves out the kernel's samples, but still asks for its frames. Some kernels
    // refuse.
    if (!may_sample(Code::user_and_kernel)) {
        command.emplace_back("--user-callchains");
    }
    perf_ = start_perf(std::move(command), STDERR_FILENO, perfs_end.get());
    perfs_end = {};
    control_ = std::move(own_end);
    constexpr std::string_view enable = "enable\n";
    if (char answer = 0; send(control_.get(), enable.data(), enable.size(), MSG_NOSIGNAL) < 0 ||
                         recv(control_.get(), &answer, 1, 0) <= 0) {
        wait_for_child(std::exchange(perf_, 0));
        const std::string said = messages();
        remove_files();
        throw std::runtime_error{
            fmt::format("perf record failed. It needs perf 5.10 or later, and "
                        "kernel.perf_event_paranoid at 2 or "
                        R"(less. It said: "{}")",
                        said)};
    }
}

PerfRecording::~PerfRecording() {
    stop();
    remove_files();
}

void PerfRecording::stop() noexcept {
    if (perf_ != 0) {
        kill(perf_, SIGTERM);  // It completes its file first.
        wait_for_child(std::exchange(perf_, 0));
    }
}

void PerfRecording::remove_files() const noexcept {
    unlink(data_.c_str());
    unlink(messages_.c_str());
}

std::string PerfRecording::messages() const {
    std::ifstream file{messages_};
    std::string all;
    constexpr std::size_t most_bytes = 400;
    for (std::string word; all.size() < most_bytes && file >> word;) {
        all.append(all.empty() ? "" : " ").append(word);
    }
    return all;
}

PerfSamples PerfRecording::finish() {
    stop();
    auto [own_end, perfs_end] = connected_pair();
    std::vector<std::string> command{"perf", "script", "--input", data_};
    std::ranges::copy(perf_script_arguments(), std::back_inserter(command));
    perf_ = start_perf(std::move(command), perfs_end.get(), perfs_end.get());
    perfs_end = {};
    PerfScriptReader reader;
    std::string rest;
    std::string piece(std::size_t{1} << 16, '\0');
    for (ssize_t got = 0; (got = read(own_end.get(), piece.data(), piece.size())) > 0;) {
        rest.append(piece, 0, static_cast<std::size_t>(got));
        std::size_t start = 0;
        for (std::size_t end = 0; (end = rest.find('\n', start)) != std::string::npos;
             start = end + 1) {
            reader.add_line(std::string_view{rest}.substr(start, end - start));
        }
        rest.erase(0, start);
    }
    // It also fails on a file with no sample, which a short run may leave.
    if (wait_for_child(std::exchange(perf_, 0)) != 0 &&
        messages().find("no samples") == std::string::npos) {
        throw std::runtime_error{"perf script failed, and said: " + messages()};
    }
    return std::move(reader).finish();
}

}  // namespace tare::detail
