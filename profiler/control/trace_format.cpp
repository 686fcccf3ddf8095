#include "profiler/control/trace_format.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include <tare/trace.hpp>

#include "profiler/base/atomic_file.hpp"

namespace tare::detail {

std::optional<TraceFormat> find_format(const std::filesystem::path& path) {
    for (const TraceFormat format : {TraceFormat{".json", write_chrome_trace},
                                     {".json.gz", gzipped<write_chrome_trace>},
                                     {".tare", write_native_trace},
                                     {".folded", write_folded_stacks, false},
                                     {".pb.gz", gzipped<write_pprof_profile>, false}}) {
        if (path.native().ends_with(format.extension)) {
            return format;
        }
    }
    return std::nullopt;
}

TraceFormat format_of(const std::filesystem::path& path) {
    if (const std::optional<TraceFormat> format = find_format(path)) {
        return *format;
    }
    throw std::runtime_error{fmt::format(
        "{}: the extension names no trace format. Use .tare, .json, .json.gz, .folded or .pb.gz.",
        path.string())};
}

}  // namespace tare::detail

void tare::Trace::save(const std::filesystem::path& path) const {
    const detail::TraceFormat format = detail::format_of(path);
    detail::AtomicFile file{path};
    format.write(*source_, [&](std::string_view bytes) { file.write(bytes); });
    file.commit();
}
