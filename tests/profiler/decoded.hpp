#pragma once

#include <string>
#include <vector>

#include <tare/tare.hpp>

#include "profiler/trace/decode.hpp"

namespace tare::test {

using detail::Span;

/// Thread by thread. The names last as long as the trace.
inline std::vector<Span> spans_of(const detail::TraceData& trace) {
    std::vector<Span> spans;
    for (const detail::ThreadBlocks& thread : detail::threads_of(trace)) {
        detail::decode(trace, thread, [&](const Span& span) { spans.push_back(span); });
    }
    return spans;
}

inline std::vector<Span> spans_of(const Trace& trace) { return spans_of(detail::data_of(trace)); }

/// "a .b ..!c d?" is b inside a, the mark c inside b, and then d, which is unfinished.
template <class AnyTrace>
std::string outline(const AnyTrace& trace) {
    std::string text;
    for (const Span& span : spans_of(trace)) {
        text += text.empty() ? "" : " ";
        text.append(span.depth, '.').append(span.is_mark ? "!" : "").append(span.name);
        text += span.unfinished ? "?" : "";
    }
    return text;
}

}  // namespace tare::test
