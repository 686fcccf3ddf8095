#include "profiler/formats/chrome_writer.hpp"

#include <iterator>
#include <string>

#include <fmt/compile.h>

#include "profiler/formats/json_text.hpp"
#include "profiler/trace/decode.hpp"

namespace tare::detail {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 20;

/// From integers, so that the text is exact to the nanosecond however long the recording.
void append_microseconds(std::string& out, std::int64_t nanoseconds) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}.{:03}"), nanoseconds / 1000,
                   nanoseconds % 1000);
}

void append_arguments(std::string& out, const Span& span) {
    const bool linked = span.link.number >= 0;
    if (!linked && !span.unfinished) {
        return;
    }
    out += R"(,"args":{)";
    if (linked) {
        // As in PyTorch's traces, only a backward node names a forward thread.
        fmt::format_to(std::back_inserter(out), R"("Sequence number":{},"Fwd thread id":{})",
                       span.link.number, span.is_backward ? span.link.thread : 0);
    }
    if (span.unfinished) {
        out += linked ? R"(,"unfinished":true)" : R"("unfinished":true)";
    }
    out += '}';
}

void append_span(std::string& out, const Span& span, std::string_view lane) {
    out += span.is_mark ? R"({"ph":"i","s":"t")" : R"({"ph":"X")";
    out += R"(,"cat":"user_annotation","name":)";
    append_json_string(out, span.name);
    out += lane;
    out += R"(,"ts":)";
    append_microseconds(out, span.start_ns);
    if (!span.is_mark) {
        out += R"(,"dur":)";
        append_microseconds(out, span.end_ns - span.start_ns);
    }
    append_arguments(out, span);
    out += '}';
}

void append_thread_name(std::string& out, const ThreadIdentity& thread, std::string_view lane) {
    out += R"({"ph":"M","name":"thread_name")";
    out += lane;
    out += R"(,"args":{"name":)";
    append_json_string(out, thread.name.data());
    out += "}}";
}

void append_other_data(std::string& out, const TraceData& trace, const DecodeCounts& counts) {
    fmt::format_to(std::back_inserter(out),
                   R"("otherData":{{"tare_format":{},"start_unix_ns":{},"duration_ns":{},)"
                   R"("dropped_ranges":{},"dropped_marks":{},"unfinished_ranges":{},)"
                   R"("unmatched_ends":{},"clock":)",
                   chrome_format_version, trace.start_unix_ns, trace.timeline.duration_ns(),
                   trace.dropped_ranges, trace.dropped_marks, counts.unfinished,
                   counts.unmatched_ends);
    append_json_string(out, trace.clock);
    if (!trace.clock_fallback.empty()) {
        out += R"(,"clock_fallback":)";
        append_json_string(out, trace.clock_fallback);
    }
    out += '}';
}

}  // namespace

void write_chrome_trace(const TraceData& trace, const std::function<void(std::string_view)>& sink) {
    std::string out = R"({"traceEvents":[)";
    std::string_view separator = "\n";
    DecodeCounts counts;
    for (const ThreadBlocks& thread : threads_of(trace)) {
        const std::string lane =
            fmt::format(R"(,"pid":{},"tid":{})", trace.process, thread.identity.number);
        out += separator;
        separator = ",\n";
        append_thread_name(out, thread.identity, lane);
        counts += decode(trace, thread, [&](const Span& span) {
            out += separator;
            append_span(out, span, lane);
            if (out.size() >= piece_bytes) {
                sink(out);
                out.clear();
            }
        });
    }
    out += "\n],\n\"displayTimeUnit\":\"ns\",\n";
    append_other_data(out, trace, counts);
    out += "}\n";
    sink(out);
}

}  // namespace tare::detail
