#pragma once

#include <string>
#include <vector>

#include <tare/tare.hpp>

#include "profiler/trace/decode.hpp"

namespace tare::test {

using detail::Span;

inline const detail::TraceData& data_of(const Trace& recorded) {
    return dynamic_cast<const detail::TraceData&>(detail::source_of(recorded));
}

/// All that a trace holds. The names last as long as the trace.
struct Decoded final : detail::TraceVisitor {
    std::vector<detail::ThreadInfo> threads;
    std::vector<Span> spans;  ///< Thread by thread.
    std::vector<Span> async_spans;

    explicit Decoded(const detail::TraceSource& trace) { trace.visit(*this); }
    explicit Decoded(const Trace& trace) : Decoded{detail::source_of(trace)} {}

    void thread(const detail::ThreadInfo& info) override { threads.push_back(info); }
    void span(const Span& each) override { spans.push_back(each); }
    void async_span(const Span& each, const detail::ThreadInfo& /*began_on*/) override {
        async_spans.push_back(each);
    }
};

template <class AnyTrace>
std::vector<Span> spans_of(const AnyTrace& trace) {
    return Decoded{trace}.spans;
}

/// "a .b ..!c d? ~e" is b inside a, the mark c inside b, d, which is unfinished, and the
/// asynchronous span e.
template <class AnyTrace>
std::string outline(const AnyTrace& trace) {
    const Decoded decoded{trace};
    std::string text;
    const auto add = [&](const std::string& prefix, const Span& span) {
        text.append(text.empty() ? "" : " ")
            .append(prefix)
            .append(span.name)
            .append(span.unfinished ? "?" : "");
    };
    for (const Span& span : decoded.spans) {
        add(std::string(span.depth, '.') + (span.is_mark ? "!" : ""), span);
    }
    for (const Span& span : decoded.async_spans) {
        add("~", span);
    }
    return text;
}

}  // namespace tare::test
