#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profiler/analysis/chrome/event_batch.hpp"

namespace tare::detail {

struct ChromeFile {
    /// An object with the file's `otherData`, `distributedInfo` and `baseTimeNanoseconds`.
    Json header = Json::object();
    /// The faults that the parser recovered from.
    std::vector<std::string> warnings;
};

/// Gives each event of a Chrome trace to `sink`, in order. Throws std::runtime_error with the line
/// and the likely cause.
ChromeFile parse_chrome_events(const std::filesystem::path& path, ChromeEventSink& sink);

}  // namespace tare::detail
