#include "profiler/trace/loaded_trace.hpp"

#include <algorithm>
#include <limits>

namespace tare::detail {

namespace {

/// Tools that write a range when it ends put children first. That settles which of two ranges with
/// the same times is the parent.
bool has_children_first(const std::vector<Span>& spans) {
    const auto holds = [](const Span& a, const Span& b) {
        return !b.is_mark && a.start_ns <= b.start_ns && a.end_ns >= b.end_ns;
    };
    std::int64_t votes = 0;
    for (std::size_t i = 1; i < spans.size(); ++i) {
        votes += static_cast<int>(holds(spans[i], spans[i - 1])) -
                 static_cast<int>(holds(spans[i - 1], spans[i]));
    }
    return votes > 0;
}

/// How far a start and a length that were each rounded can put an end out of place.
std::int64_t rounding_ns(const std::vector<Span>& spans) {
    const bool is_whole_microseconds = std::ranges::all_of(spans, [](const Span& span) {
        return span.start_ns % 1000 == 0 && span.end_ns % 1000 == 0;
    });
    return is_whole_microseconds ? 1000 : 1;
}

/// An overlap within the rounding is none: the span follows that range, or ends with it. Returns
/// how many of the open ranges are left around it.
std::size_t settle(Span& span, std::span<const std::int64_t> open_ends, std::int64_t rounding) {
    std::size_t depth = open_ends.size();
    while (depth > 0 && open_ends[depth - 1] < span.end_ns &&
           open_ends[depth - 1] <= span.start_ns + rounding) {
        span.start_ns = std::max(span.start_ns, open_ends[--depth]);
    }
    if (depth > 0 && span.end_ns <= open_ends[depth - 1] + rounding) {
        span.end_ns = std::min(span.end_ns, open_ends[depth - 1]);
    }
    return depth;
}

}  // namespace

std::vector<Span> nest(std::vector<Span>& spans, bool is_ours) {
    if (!is_ours && has_children_first(spans)) {
        std::ranges::reverse(spans);
    }
    const std::int64_t rounding = is_ours ? 0 : rounding_ns(spans);
    std::ranges::stable_sort(spans, [is_ours](const Span& a, const Span& b) {
        return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : !is_ours && a.end_ns > b.end_ns;
    });
    std::vector<Span> overlapping;
    std::vector<std::int64_t> open_ends;
    std::size_t kept = 0;
    std::int64_t latest_start = std::numeric_limits<std::int64_t>::min();
    for (Span span : spans) {
        // A range may have been moved past the start of one inside it.
        span.start_ns = std::max(span.start_ns, latest_start);
        span.end_ns = std::max(span.end_ns, span.start_ns);
        // What ends at this very instant is over, unless the span says that it lies inside.
        const bool says_depth =
            is_ours && span.depth != unknown_depth && span.end_ns == span.start_ns;
        std::size_t depth =
            says_depth ? std::min<std::size_t>(open_ends.size(), span.depth) : open_ends.size();
        while (depth > 0 && open_ends[depth - 1] < span.start_ns + (says_depth ? 0 : 1)) {
            --depth;
        }
        depth = settle(span, std::span{open_ends}.first(depth), rounding);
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
        latest_start = span.start_ns;
        spans[kept++] = span;
    }
    spans.resize(kept);
    return overlapping;
}

void LoadedTrace::arrange(bool is_ours, std::int64_t origin_ns) {
    const auto shift = [origin_ns](Span& span) {
        span.start_ns -= origin_ns;
        span.end_ns -= origin_ns;
    };
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        Track& track = tracks[index];
        for (const Span& span : nest(track.spans, is_ours)) {
            async_spans.emplace_back(span, index);
            ++known.overlapping_ranges;
        }
        known.has_several_processes |= track.thread.process != tracks[0].thread.process;
        std::ranges::for_each(track.spans, shift);
        for (Flow& flow : track.flows) {
            flow.at_ns = std::max(flow.at_ns, origin_ns) - origin_ns;
        }
        std::ranges::stable_sort(track.flows, {}, &Flow::at_ns);
    }
    for (auto& [span, track] : async_spans) {
        shift(span);
    }
    std::ranges::stable_sort(async_spans, {}, [](const auto& each) { return each.first.start_ns; });
}

void LoadedTrace::visit(TraceVisitor& visitor) const {
    for (const Track& track : tracks) {
        visitor.thread(track.thread);
        auto flow = track.flows.begin();
        for (const Span& span : track.spans) {
            visitor.span(span);
            for (; flow != track.flows.end() && flow->at_ns <= span.start_ns; ++flow) {
                visitor.flow(*flow);
            }
        }
        std::for_each(flow, track.flows.end(), [&](const Flow& each) { visitor.flow(each); });
    }
    for (const auto& [span, track] : async_spans) {
        visitor.async_span(span, tracks[track].thread);
    }
}

}  // namespace tare::detail
