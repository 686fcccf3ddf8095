#pragma once

#include <string>

#include "profiler/analysis/chrome/chrome_parser.hpp"
#include "profiler/analysis/loaded_trace.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Null if there is no such member, or no such object.
const Json& at(const Json& object, const char* key);
/// Empty for null, and JSON for any other non-string value.
std::string text_of(const Json& value);
/// 0 if the value is not a count.
std::uint64_t count_of(const Json& value);
/// 0 if the value is not a count of nanoseconds.
std::int64_t nanoseconds_of(const Json& value);
/// 0 if the value is not a number.
double real_of(const Json& value);

/// Fills in all that an event's `cat` and `args` say of its span on `thread`.
void read_arguments(const Json& event, std::uint32_t thread, Span& span);

/// Whether an `X` event is a viewer event rather than a range.
bool is_for_viewers_alone(const Json& event);
/// Fills in the details of a viewer event.
void keep_uninterpreted(const Json& event, Span& span);

/// Merges the arguments of an `E` or `e` event into its begin event's, as viewers do.
void add_end_arguments(Span& begin, const Span& end);

/// Throws std::runtime_error if they are not as tare writes them.
CallTotals call_totals_from(const Json& arguments);

/// Reads a Chrome trace's `otherData`. Returns false if another tool wrote it. Throws
/// std::runtime_error if a later tare did, in a format that this one does not read.
bool read_facts(const Json& data, TraceFacts& facts);

}  // namespace tare::detail
