#include "profiler/analysis/native/recording_beside.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/merge.hpp"
#include "profiler/base/file_locks.hpp"
#include "profiler/control/part_names.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/control/trace_path.hpp"
#include "profiler/decode/native/native_reader.hpp"
#include "profiler/formats/native_format.hpp"

namespace tare::detail {
namespace {

namespace fs = std::filesystem;

/// The modification time, or the earliest possible time if the file is missing or empty.
fs::file_time_type time_written(const fs::path& path) {
    std::error_code absent;
    return is_regular_file(path, absent) && file_size(path, absent) > 0
               ? last_write_time(path, absent)
               : fs::file_time_type::min();
}

/// False for a saved trace that merely has a recording's name.
bool is_recording(const fs::path& path) {
    native::FileHeader header;
    return is_native_trace(path) && InputFile{path}.read_object(0, header) &&
           header.extents[0].bytes != native::to_the_end;
}

std::vector<RecordedPart> parts_listed_in(const fs::path& list) {
    std::string start;
    std::getline(std::ifstream{list}, start, '\0');
    return start.empty() ? std::vector<RecordedPart>{}
                         : find_parts(absolute(list).parent_path() / start);
}

Trace load_parts_listed_in(const fs::path& list) {
    std::optional<Trace> trace = join_processes(load_parts(parts_listed_in(list)));
    return trace ? *trace
                 : throw std::runtime_error{fmt::format(
                       "an unfinished tare record has reserved this name, and has no ranges. If it "
                       "was killed, remove {}",
                       list.string())};
}

}  // namespace

std::vector<RecordedPart> find_parts(const fs::path& prefix) {
    std::vector<RecordedPart> parts;
    const std::string start = prefix.filename();
    for (const fs::path& file : fs::directory_iterator{prefix.parent_path()}) {
        if (const std::string name = file.filename();
            name.starts_with(start) && is_native_trace(file)) {
            parts.push_back(
                {file, static_cast<pid_t>(std::strtol(&name[start.size()], nullptr, 10))});
        }
    }
    std::ranges::sort(parts, {}, &RecordedPart::process);
    return parts;
}

std::vector<ProcessTrace> load_parts(const std::vector<RecordedPart>& parts) {
    // Each stays open until the end.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    std::vector<ProcessTrace> traces;
    for (const RecordedPart& part : parts) {
        if (const Trace trace = load_trace(part.path);
            !source_of(trace).threads().empty() || trace.dropped_ranges() > 0) {
            traces.push_back({part.process, trace});
        }
    }
    return traces;
}

std::optional<Trace> join_processes(const std::vector<ProcessTrace>& processes) {
    std::vector<NamedTrace> traces;
    traces.reserve(processes.size());
    for (const auto& [process, trace] : processes) {
        traces.push_back({fmt::format("process {}", process), trace});
    }
    return traces.empty() ? std::nullopt : std::optional{merge(traces).trace};
}

std::vector<fs::path> running_recordings(const fs::path& path) {
    std::vector<fs::path> files{path, path.native() + working_file_suffix};
    for (const RecordedPart& part : parts_listed_in(path.native() + parts_list_suffix)) {
        files.push_back(part.path);
    }
    std::erase_if(files, [](const fs::path& file) {
        return !is_native_trace(file) || !is_locked_for_writing(InputFile{file}.descriptor());
    });
    return files;
}

std::optional<Trace> load_recording_beside(const fs::path& path) {
    const fs::path working = path.native() + working_file_suffix;
    const fs::path list = path.native() + parts_list_suffix;
    const fs::file_time_type latest = std::max(time_written(working), time_written(list));
    if (!find_format(path) || latest == fs::file_time_type::min() || latest < time_written(path)) {
        return std::nullopt;
    }
    if (latest == time_written(list)) {
        return load_parts_listed_in(list);
    }
    return is_recording(working) ? std::optional{load_trace(working)} : std::nullopt;
}

}  // namespace tare::detail
