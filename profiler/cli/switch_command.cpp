// tare pause and tare resume.

#include <fcntl.h>

#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>

#include <fmt/format.h>

#include "profiler/analysis/native/recording_beside.hpp"
#include "profiler/base/file_locks.hpp"
#include "profiler/cli/trace_commands.hpp"
#include "profiler/decode/native/input_file.hpp"
#include "profiler/decode/native/live_layout.hpp"

namespace tare::cli {
namespace {

using detail::native::Activity;
using detail::native::RemoteSwitch;

/// The switch in the header of a file that a program is recording into.
class RecordingSwitch {
public:
    /// Throws unless this user owns the file, and its program has a switch.
    explicit RecordingSwitch(const std::filesystem::path& path)
        : name_{path}, file_{open_as_owner(path)} {
        if (detail::native::FileHeader header;
            !file_.read_object(0, header) || header.version != detail::native::format_version) {
            throw std::runtime_error{fmt::format(
                "{}: its program has another release of tare. Use that release's command.", name_)};
        }
    }

    void ask_for(Activity wanted) const {
        if (pwrite(file_.descriptor(), &wanted, sizeof(wanted),
                   offset + offsetof(RemoteSwitch, wanted)) != sizeof(wanted)) {
            throw std::system_error{errno, std::generic_category(), name_ + ": cannot be written"};
        }
    }

    /// Returns once every later range is recorded, or is not, as `wanted` says.
    void wait_for(Activity wanted) const {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{5};
        // A program with no thread to answer has had no range yet, and looks before its first.
        for (RemoteSwitch remote; file_.read_object(offset, remote) && remote.actual != wanted &&
                                  remote.actual != Activity::unknown &&
                                  detail::is_locked_for_writing(file_.descriptor());
             std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
            if (std::chrono::steady_clock::now() > deadline) {
                throw std::runtime_error{
                    fmt::format("{}: its program has not answered in 5 s. If it is stopped, it "
                                "switches when it goes on.",
                                name_)};
            }
        }
    }

private:
    static constexpr off_t offset =
        detail::native::live_header_offset + offsetof(detail::native::LiveHeader, remote);

    static detail::Descriptor open_as_owner(const std::filesystem::path& path) {
        detail::Descriptor file{open(path.c_str(), O_RDWR | O_CLOEXEC)};
        const int error = errno;
        struct stat status{};
        if ((file ? fstat(file.get(), &status) : stat(path.c_str(), &status)) == 0 &&
            status.st_uid != geteuid() && geteuid() != 0) {
            throw std::runtime_error{fmt::format(
                "{}: only the file's owner, user {}, can pause or resume its recording.",
                path.string(), status.st_uid)};
        }
        return file ? std::move(file)
                    : throw std::system_error{error, std::generic_category(),
                                              path.string() + ": cannot be written"};
    }

    std::string name_;
    detail::InputFile file_;
};

Outcome switch_recordings(const SwitchArguments& arguments, Activity wanted) {
    std::vector<RecordingSwitch> switches;
    Outcome outcome;
    for (const std::string& path : arguments.paths) {
        const std::vector<std::filesystem::path> files = detail::running_recordings(path);
        for (const std::filesystem::path& file : files) {
            switches.emplace_back(file);
        }
        if (std::error_code absent; files.empty()) {
            outcome.warnings.push_back(fmt::format("{}: {}.", path,
                                                   std::filesystem::exists(path, absent)
                                                       ? "no running program records into it"
                                                       : "there is no such file"));
        }
    }
    if (switches.empty()) {
        throw std::runtime_error{outcome.warnings.front()};
    }
    // Several processes should switch together, so all are asked before any is waited for.
    for (const RecordingSwitch& each : switches) {
        each.ask_for(wanted);
    }
    for (const RecordingSwitch& each : switches) {
        each.wait_for(wanted);
    }
    return outcome;
}

}  // namespace

Outcome pause_command(const SwitchArguments& arguments) {
    return switch_recordings(arguments, Activity::paused);
}

Outcome resume_command(const SwitchArguments& arguments) {
    return switch_recordings(arguments, Activity::recording);
}

}  // namespace tare::cli
