#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "profiler/base/atomic_file.hpp"

/// The one rule that gives every process, rank and net dump a file of its own. A file takes the
/// first of `run.tare`, `run.PID.tare`, `run.PID-2.tare` and so on that is free. Only the first
/// name may replace an existing file.
namespace tare::detail {

/// What a file may replace, under the name that was asked for.
enum class Replaces : std::uint8_t {
    nothing,          ///< The name is another process's, even if no file has it.
    empty_recording,  ///< One without events, such as this process's before an exec.
    /// Any file that no process is writing. A recording whose program died is moved aside.
    older_file,
};

struct NameRequest {
    std::filesystem::path wanted;
    /// If not empty, the file is a working file: its name ends in this suffix, and the name without
    /// the suffix is reserved for the file that it will be converted to.
    std::string suffix{};
    Replaces replaces = Replaces::older_file;
    /// A file written after this time belongs to another process, not to an earlier run.
    std::optional<std::filesystem::file_time_type> started{};

    [[nodiscard]] std::filesystem::path file() const { return wanted.native() + suffix; }
};

struct TakenName {
    std::filesystem::path name;
    std::filesystem::path file;  ///< The name and the request's suffix.
    /// Where a recording whose program died has been moved to, if any was.
    std::filesystem::path moved_aside{};
};

/// Finds a name, and moves the file at `present` there. For as long as that file is written, the
/// caller holds its lock for writing. Throws std::system_error.
TakenName take_name(const NameRequest& request, const std::filesystem::path& present);
/// The same, for a file that has no name yet. It takes that lock.
TakenName take_name(const NameRequest& request, AtomicFile& draft);

/// "t.json" and "7" give "t.7.json".
std::filesystem::path with_infix(const std::filesystem::path& path, const std::string& infix);

/// When libtare was loaded, here or in the process that this one was forked from.
std::filesystem::file_time_type time_of_start() noexcept;

}  // namespace tare::detail
