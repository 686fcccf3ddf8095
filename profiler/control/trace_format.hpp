#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "profiler/formats/writers.hpp"

namespace tare::detail {

struct TraceFormat {
    std::string_view extension;
    void (*write)(const TraceSource& trace, const Sink& sink);
};

std::optional<TraceFormat> find_format(const std::filesystem::path& path);
/// Throws std::runtime_error if the extension names no format.
TraceFormat format_of(const std::filesystem::path& path);

}  // namespace tare::detail
