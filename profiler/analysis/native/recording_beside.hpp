#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <vector>

#include <tare/trace.hpp>

/// A program or a `tare record` that was killed, or is still running, has not written its output
/// trace. Its events so far are in files beside the output path.
namespace tare::detail {

/// One process's file, under `tare record`.
struct RecordedPart {
    std::filesystem::path path;
    pid_t process;
};

/// The parts whose paths begin with `prefix`, in order of process.
std::vector<RecordedPart> find_parts(const std::filesystem::path& prefix);

struct ProcessTrace {
    pid_t process;
    Trace trace;
};

/// Those of the parts that have events. Throws as load_trace() does.
std::vector<ProcessTrace> load_parts(const std::vector<RecordedPart>& parts);
/// Merges them into one trace, if there are any.
std::optional<Trace> join_processes(const std::vector<ProcessTrace>& processes);

/// The files that running programs are recording into, for the trace that is to be `path`.
std::vector<std::filesystem::path> running_recordings(const std::filesystem::path& path);

/// The recording for `path`, unless there is none or `path` has been written since.
std::optional<Trace> load_recording_beside(const std::filesystem::path& path);

}  // namespace tare::detail
