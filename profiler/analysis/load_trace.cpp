#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/capture/database.hpp"
#include "profiler/analysis/native/recording_beside.hpp"
#include "profiler/analysis/readers.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/decode/native/native_reader.hpp"

tare::Trace tare::load_trace(const std::filesystem::path& path) {
    try {
        if (path.extension() == ".nsys-rep" || path.extension() == ".qdrep") {
            throw std::runtime_error{
                "tare reads a report of Nsight Systems once it has been exported: nsys export "
                "--type sqlite"};
        }
        if (const std::optional<Trace> unfinished = detail::load_recording_beside(path)) {
            return *unfinished;
        }
        if (const auto format = detail::find_format(path); format && !format->is_timeline) {
            throw std::runtime_error{
                fmt::format("tare saves {} files for other tools, and cannot read them. Record to "
                            "a .tare file, and convert that with tare merge",
                            format->extension)};
        }
        if (detail::is_native_trace(path)) {
            return detail::make_trace(detail::open_native_trace(detail::InputFile{path}));
        }
        if (std::error_code absent; path.extension() == ".tare" && exists(path, absent)) {
            throw std::runtime_error{
                "it has no .tare header, or is a pipe. tare cannot read a .tare file from a pipe"};
        }
        return detail::make_trace(detail::Database::is_one(path) ? detail::read_gpu_capture(path)
                                                                 : detail::read_chrome_trace(path));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{fmt::format("{}: {}", path.string(), error.what())};
    }
}
