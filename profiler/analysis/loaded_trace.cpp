#include "profiler/analysis/loaded_trace.hpp"

#include <algorithm>

namespace tare::detail {

std::vector<Span> nest(std::vector<Span>& spans, bool in_order) {
    std::ranges::stable_sort(spans, [in_order](const Span& a, const Span& b) {
        return a.start_ns != b.start_ns ? a.start_ns < b.start_ns
                                        : !in_order && a.end_ns > b.end_ns;
    });
    std::vector<Span> overlapping;
    std::vector<std::int64_t> open_ends;
    std::size_t kept = 0;
    for (Span span : spans) {
        // What ends at this very instant is over, unless the span says that it lies inside.
        const bool says_depth = span.depth != unknown_depth && span.end_ns == span.start_ns;
        std::size_t depth =
            says_depth ? std::min<std::size_t>(open_ends.size(), span.depth) : open_ends.size();
        while (depth > 0 && open_ends[depth - 1] < span.start_ns + (says_depth ? 0 : 1)) {
            --depth;
        }
        if (depth > 0 && open_ends[depth - 1] < span.end_ns) {
            overlapping.push_back(span);
            continue;
        }
        span.depth = static_cast<std::uint32_t>(depth);
        if (!span.is_mark || says_depth) {
            open_ends.resize(depth);
        }
        if (!span.is_mark) {
            open_ends.push_back(span.end_ns);
        }
        spans[kept++] = span;
    }
    spans.resize(kept);
    return overlapping;
}

void LoadedTrace::visit(TraceVisitor& visitor) const {
    for (const Track& track : tracks) {
        visitor.thread(track.thread);
        for (const Span& span : track.spans) {
            visitor.span(span);
        }
    }
    for (const auto& [span, track] : async_spans) {
        visitor.async_span(span, tracks[track].thread);
    }
}

}  // namespace tare::detail
