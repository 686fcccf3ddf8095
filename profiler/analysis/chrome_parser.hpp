#pragma once

#include <filesystem>
#include <functional>

#include <nlohmann/json.hpp>

namespace tare::detail {

using Json = nlohmann::json;

/// Gives each event of a Chrome trace to `on_event`, one at a time, with its `ts` and `dur` as
/// whole nanoseconds, or null if they are no times. An event that is cut off is given as null.
/// Returns an object with the file's `otherData`, `distributedInfo` and `baseTimeNanoseconds`.
/// Throws std::runtime_error with the line and the likely cause.
Json parse_chrome_events(const std::filesystem::path& path,
                         const std::function<void(const Json&)>& on_event);

}  // namespace tare::detail
