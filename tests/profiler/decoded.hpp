#pragma once

#include <string>
#include <vector>

#include <tare/tare.hpp>

#include "profiler/decode/recorded_trace.hpp"

namespace tare::test {

using detail::Span;

inline const detail::RecordedBlocks& data_of(const Trace& recorded) {
    return dynamic_cast<const detail::RecordedTrace&>(detail::source_of(recorded)).blocks();
}

/// All that a trace holds. The names last as long as the trace.
struct Decoded final : detail::TraceVisitor {
    std::vector<detail::ThreadInfo> threads;
    std::vector<Span> spans;  ///< Thread by thread, in order of beginning.
    std::vector<Span> async_spans;
    std::vector<std::size_t> open;

    explicit Decoded(const detail::TraceSource& trace) { trace.visit(*this); }
    explicit Decoded(const detail::RecordedBlocks& blocks) { detail::walk(blocks, *this); }
    explicit Decoded(const Trace& trace) : Decoded{detail::source_of(trace)} {}

    void thread(const detail::ThreadInfo& info) override { threads.push_back(info); }
    void begin(const Span& /*range*/) override {
        open.push_back(spans.size());
        spans.emplace_back();
    }
    void end(const Span& range) override {
        spans[open.back()] = range;
        open.pop_back();
    }
    void mark(const Span& each) override { spans.push_back(each); }
    void async_span(const Span& each, const detail::ThreadInfo& /*began_on*/) override {
        async_spans.push_back(each);
    }
};

template <class AnyTrace>
std::vector<Span> spans_of(const AnyTrace& trace) {
    return Decoded{trace}.spans;
}

/// Released traces gave an asynchronous span a plain `id`. This spells the first as tare does now.
inline std::string with_local_async_id(std::string trace) {
    const std::string_view plain = R"("id":1})";
    for (const char* phase : {R"({"ph":"b")", R"({"ph":"e")"}) {
        if (const std::size_t at = trace.find(plain, trace.find(phase)); at != std::string::npos) {
            trace.replace(at, plain.size(), R"("id2":{"local":"0x1"}})");
        }
    }
    return trace;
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
