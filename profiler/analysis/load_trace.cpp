#include <stdexcept>

#include <fmt/core.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/chrome_reader.hpp"

tare::Trace tare::load_trace(const std::filesystem::path& path) {
    try {
        return detail::make_trace(detail::read_chrome_trace(path));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{fmt::format("{}: {}", path.string(), error.what())};
    }
}
