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
/// Merges the parts that have events into one trace. Throws as load_trace() does.
std::optional<Trace> join_parts(const std::vector<RecordedPart>& parts);

/// The recording for `path`, unless there is none or `path` has been written since.
std::optional<Trace> load_recording_beside(const std::filesystem::path& path);

}  // namespace tare::detail
