#pragma once

#include <functional>
#include <string_view>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

inline constexpr int chrome_format_version = 1;
/// The member of a Chrome event that holds Span::overhead_ns. Viewers pass over it.
inline constexpr const char* overhead_key = "tare_ns";
/// That member, up to its number.
inline constexpr std::string_view overhead_opening = R"(,"tare_ns":)";

/// The category of the instant events that are function samples.
inline constexpr const char* function_sample_category = "function_sample";
/// The name of the metadata event that holds a thread's CallTotals.
inline constexpr const char* call_totals_name = "tare_call_totals";

/// Writers hand over their bytes in pieces of about `piece_bytes`. No locale affects them.
using Sink = std::function<void(std::string_view bytes)>;
inline constexpr std::size_t piece_bytes = std::size_t{1} << 20;

void write_chrome_trace(const TraceSource& trace, const Sink& sink);
void write_native_trace(const TraceSource& trace, const Sink& sink);
void write_folded_stacks(const TraceSource& trace, const Sink& sink);
void write_pprof_profile(const TraceSource& trace, const Sink& sink);

using WriteTrace = void (*)(const TraceSource& trace, const Sink& sink);

void write_gzipped(WriteTrace write, const TraceSource& trace, const Sink& sink);

template <WriteTrace write>
void gzipped(const TraceSource& trace, const Sink& sink) {
    write_gzipped(write, trace, sink);
}

}  // namespace tare::detail
