#include "profiler/analysis/loaded_trace.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/model/nested_spans.hpp"
#include "profiler/model/viewer_events.hpp"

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

/// Removes an overlap that rounding explains: the span then follows the open range, or ends with
/// it. Returns how many open ranges still enclose the span.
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
    const auto comes_first = [is_ours](const Span& a, const Span& b) {
        return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : !is_ours && a.end_ns > b.end_ns;
    };
    if (!std::ranges::is_sorted(spans, comes_first)) {
        std::ranges::stable_sort(spans, comes_first);
    }
    std::vector<Span> overlapping;
    std::vector<std::int64_t> open_ends;
    std::size_t kept = 0;
    std::int64_t latest_start = std::numeric_limits<std::int64_t>::min();
    for (Span& each : spans) {
        Span span = std::move(each);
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
        spans[kept++] = std::move(span);
    }
    spans.resize(kept);
    return overlapping;
}

void LoadedTrace::name_skipped_kinds(std::string_view opening) {
    constexpr std::size_t most_named = 12;
    std::vector<std::string> named;
    for (const auto& [kind, count] : skipped_kinds) {
        if (named.size() == most_named) {
            named.push_back(fmt::format("and {} more kinds", skipped_kinds.size() - most_named));
            break;
        }
        named.push_back(fmt::format("{:.80} ({})", kind, count));
    }
    if (!named.empty()) {
        const std::string warning = fmt::format("{}: {}.", opening, fmt::join(named, ", "));
        // The file may have inherited the same words with the same events.
        std::erase_if(known.warnings,
                      [&](const std::string& old) { return old.ends_with(warning); });
        known.warnings.push_back(warning);
    }
}

void LoadedTrace::arrange(bool is_ours, std::int64_t origin_ns) {
    const auto shift = [origin_ns](Span& span) {
        span.start_ns -= origin_ns;
        span.end_ns -= origin_ns;
    };
    std::set<std::uint32_t> processes;
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        Track& track = tracks[index];
        for (const Span& span : nest(track.spans, is_ours)) {
            async_spans.emplace_back(span, index);
            ++known.overlapping_ranges;
        }
        // Tools describe processes that did nothing, such as every GPU that there might be.
        if (!track.spans.empty() || track.totals ||
            !std::ranges::all_of(track.viewer_events, is_metadata)) {
            processes.insert(track.thread.process);
        }
        std::ranges::for_each(track.spans, shift);
        for (Span& event : track.viewer_events) {
            event.start_ns = std::max(event.start_ns, origin_ns);
            event.end_ns = std::max(event.end_ns, origin_ns);
            shift(event);
        }
        for (Flow& flow : track.flows) {
            flow.at_ns = std::max(flow.at_ns, origin_ns) - origin_ns;
        }
        std::ranges::stable_sort(track.flows, {}, &Flow::at_ns);
    }
    for (auto& [span, track] : async_spans) {
        shift(span);
        processes.insert(tracks[track].thread.process);
    }
    known.has_several_processes = processes.size() > 1;
    std::ranges::stable_sort(async_spans, {}, [](const auto& each) { return each.first.start_ns; });
}

TraceFacts LoadedTrace::visit(TraceVisitor& visitor) const {
    for (const Track& track : tracks) {
        visitor.thread(track.thread);
        visit_nested_spans(track.spans, track.flows, visitor);
        for (const Span& event : track.viewer_events) {
            visitor.viewer_event(event);
        }
        if (const std::optional<CallTotals>& totals = track.totals) {
            visitor.call_totals(*totals, track.thread);
        }
    }
    for (const auto& [span, track] : async_spans) {
        visitor.async_span(span, tracks[track].thread);
    }
    return known;
}

}  // namespace tare::detail
