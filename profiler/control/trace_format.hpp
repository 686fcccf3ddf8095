#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "profiler/formats/writers.hpp"

namespace tare::detail {

struct TraceFormat {
    std::string_view extension;
    WriteTrace write;
    /// False for a profile of stacks, which is a sum and cannot be loaded again.
    bool is_timeline = true;
};

std::optional<TraceFormat> find_format(const std::filesystem::path& path);
/// Throws std::runtime_error if the extension names no format.
TraceFormat format_of(const std::filesystem::path& path);

}  // namespace tare::detail
