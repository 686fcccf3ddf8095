#pragma once

#include <string>

#include "profiler/analysis/chrome_parser.hpp"
#include "profiler/analysis/loaded_trace.hpp"

namespace tare::detail {

/// Null if there is no such member, or no such object.
const Json& at(const Json& object, const char* key);
/// Empty for null, and JSON for what is no string.
std::string text_of(const Json& value);
/// 0 for what is no count.
std::uint64_t count_of(const Json& value);
/// The same, of nanoseconds.
std::int64_t nanoseconds_of(const Json& value);

/// Fills in all that an event's `cat` and `args` say of its span on `thread`.
void read_arguments(const Json& event, std::uint32_t thread, Span& span);

/// Whether an `X` event is a viewer event, and no range.
bool is_for_viewers_alone(const Json& event);
/// Fills in the details of a viewer event.
void keep_uninterpreted(const Json& event, Span& span);

/// Joins what an `E` or `e` event passes on to its beginning's, as viewers do.
void add_end_arguments(Span& begin, const Span& end);

}  // namespace tare::detail
