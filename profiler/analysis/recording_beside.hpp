#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <vector>

#include <tare/trace.hpp>

/// A program or a `tare record` that is killed, or is still running, has not made the trace that it
/// was asked for. What it has recorded lies beside that name.
namespace tare::detail {

/// One process's file, under `tare record`.
struct RecordedPart {
    std::filesystem::path path;
    pid_t process;
};

/// Those whose paths begin with `prefix`, by process.
std::vector<RecordedPart> find_parts(const std::filesystem::path& prefix);
/// One trace of all that have any events. Throws as load_trace() does.
std::optional<Trace> join_parts(const std::vector<RecordedPart>& parts);

/// The recording for `path`, unless there is none or `path` has been written since.
std::optional<Trace> load_recording_beside(const std::filesystem::path& path);

}  // namespace tare::detail
