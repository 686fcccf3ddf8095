#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/capture_reader.hpp"
#include "profiler/analysis/chrome_reader.hpp"
#include "profiler/analysis/database.hpp"

tare::Trace tare::load_trace(const std::filesystem::path& path) {
    try {
        if (path.extension() == ".nsys-rep" || path.extension() == ".qdrep") {
            throw std::runtime_error{
                "tare reads a report of Nsight Systems once it has been exported: nsys export "
                "--type sqlite"};
        }
        return detail::make_trace(detail::Database::is_one(path) ? detail::read_gpu_capture(path)
                                                                 : detail::read_chrome_trace(path));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{fmt::format("{}: {}", path.string(), error.what())};
    }
}
