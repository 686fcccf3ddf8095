#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "profiler/model/span.hpp"

/// A viewer event is one that a trace viewer shows, and that is no work of its thread: another
/// tool's metadata, totals or counters, or a launch or a copy in a GPU capture. It has no place
/// among the thread's ranges, and is written to a Chrome trace as it was read. As a Span it always
/// has details, with a phase, and it is a mark if it has no length.
namespace tare::detail {

/// Marks, in `args`, the viewer events that tare writes, so they are not read back as ranges.
inline constexpr const char* for_viewers_key = "for_viewers";

/// A metadata event's timestamp means nothing.
inline bool is_metadata(const Span& event) { return event.details->phase == "M"; }

/// PyTorch marks the whole time for which its profiler ran.
inline bool is_profiler_marker(std::string_view category, std::string_view name) {
    return category == "Trace" && name.starts_with("PyTorch Profiler");
}

/// The value of one series of a counter event. Some tools quote their numbers.
inline std::optional<double> series_value(const Argument& series) {
    const std::string& text = series.text();
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() && std::isfinite(value)
               ? std::optional{value}
               : std::nullopt;
}

/// Each number in a counter event is the value of a counter of its own. Calls `use` with the name
/// and the value of each.
void for_each_series(const Span& event, auto use) {
    std::string name{event.name};
    if (const Argument* const id = find_argument(event.details->members, "id")) {
        name.append(" ").append(id->text());
    }
    for (const Argument& series : event.details->arguments) {
        if (const std::optional<double> value = series_value(series)) {
            use(series.key == "value" ? name : name + " " + series.key, *value);
        }
    }
}

}  // namespace tare::detail
