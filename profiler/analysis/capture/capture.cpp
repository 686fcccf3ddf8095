#include "profiler/analysis/capture/capture.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "profiler/decode/nvtx_label.hpp"
#include "profiler/model/demangle.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

void make_viewer_event(Span& span) {
    Details& details = span.edit_details();
    details.phase = "X";
    details.arguments.push_back({for_viewers_key, ForeignValue{"true"}});
}

/// The starts and ends of the spans, in order.
std::vector<std::int64_t> edges_of(const std::vector<Span>& spans) {
    std::vector<std::int64_t> edges;
    for (const Span& span : spans) {
        if (!span.is_mark) {
            edges.insert(edges.end(), {span.start_ns, span.end_ns});
        }
    }
    std::ranges::sort(edges);
    return edges;
}

}  // namespace

bool Capture::accept(Time start, Time end) {
    constexpr std::int64_t farthest = 4'000'000'000'000'000'000;  // So that no length overflows.
    if (!start || !end || *end < *start || *start < -farthest || *end > farthest) {
        ++trace_->known.skipped_events;
        return false;
    }
    first_ns_ = std::min(first_ns_.value_or(*start), *start);
    last_ns_ = std::max(last_ns_, *end);
    return true;
}

std::size_t Capture::track_of(Thread thread) {
    const auto [found, is_new] = tracks_.try_emplace(thread, trace_->tracks.size());
    if (is_new) {
        trace_->tracks.push_back({{thread.first, thread.second, ""}});
    }
    return found->second;
}

void Capture::add_range(Thread thread, std::string_view message, std::string_view domain,
                        Shape shape, Time start, Time end) {
    Span span;
    span.is_mark = shape == Shape::mark;
    span.unfinished = !end && !span.is_mark;
    end = end && !span.is_mark ? end : start;
    if (!accept(start, end)) {
        return;
    }
    const SplitLabel label{message};
    trace_->give_name(span, label.name);
    span.start_ns = start.value_or(0);
    span.end_ns = end.value_or(0);
    span.depth = unknown_depth;
    label.describe(span, domain);
    const std::size_t track = track_of(thread);
    if (shape == Shape::overlapping) {
        trace_->async_spans.emplace_back(span, track);
    } else {
        trace_->tracks[track].spans.push_back(span);
    }
}

void Capture::add_call(Thread thread, std::string_view name, Correlation correlation, Time start,
                       Time end) {
    if (accept(start, end)) {
        calls_.try_emplace(correlation, Call{thread,
                                             trace_->keep(name.empty() ? "launch" : name),
                                             {0, start.value_or(0), end.value_or(0)}});
    }
}

void Capture::add_work(const Work& work, Time start, Time end) {
    if (!accept(start, end)) {
        return;
    }
    const auto [lane, is_new] =
        lanes_.try_emplace({work.process, work.device, work.stream}, trace_->tracks.size());
    if (is_new) {
        trace_->tracks.push_back(
            {{.process = work.process,
              .number = first_lane_number + static_cast<std::uint32_t>(lanes_.size() - 1),
              .name = fmt::format("GPU {} stream {}", work.device, work.stream),
              .device = work.device}});
    }
    Track& track = trace_->tracks[lane->second];
    const bool is_kernel = work.kind == DeviceWork::kernel;
    Span& span = (is_kernel ? track.spans : track.viewer_events).emplace_back(unknown_depth);
    trace_->give_name(span, demangled(work.name));
    span.start_ns = start.value_or(0);
    span.end_ns = end.value_or(0);
    span.edit_details().category = category_of(work.kind);
    if (work.bytes) {
        span.details->arguments.push_back({"bytes", ForeignValue{std::to_string(*work.bytes)}});
    }
    if (!is_kernel) {
        make_viewer_event(span);
    }
    launched_.push_back({work.kind, work.correlation, work.device, lane->second, span.start_ns,
                         span.end_ns - span.start_ns});
}

void Capture::end_unfinished_ranges() {
    const auto end = [&](Span& span) { span.end_ns = span.unfinished ? last_ns_ : span.end_ns; };
    for (Track& track : trace_->tracks) {
        std::ranges::for_each(track.spans, end);
    }
    for (auto& [span, track] : trace_->async_spans) {
        end(span);
    }
}

void Capture::link_work() {
    std::erase_if(calls_, [&](const auto& each) { return !tracks_.contains(each.second.thread); });
    for (const Launched& work : launched_) {
        if (const auto found = calls_.find(work.correlation); found != calls_.end()) {
            found->second.launch.add(work.kind, work.device, work.length_ns);
        }
    }
    std::vector<Launch> launches;
    for (auto& [correlation, call] : calls_) {
        call.launch.track = track_of(call.thread);
        launches.push_back(call.launch);
    }
    charge_ranges(*trace_, launches);
}

/// Adds a slice for each launch. Without it, a viewer may start the arrow from an ended range.
void Capture::draw_launches() {
    std::vector<std::vector<std::int64_t>> edges;
    edges.reserve(trace_->tracks.size());
    for (const Track& track : trace_->tracks) {
        edges.push_back(edges_of(track.spans));
    }
    for (auto& [correlation, call] : calls_) {
        Launch& launch = call.launch;
        if (launch.device < 0) {
            continue;
        }
        // A slice must nest among the ranges.
        const auto next_edge = std::ranges::upper_bound(edges[launch.track], launch.start_ns);
        if (next_edge != edges[launch.track].end()) {
            launch.end_ns = std::min(launch.end_ns, *next_edge);
        }
        Span& slice = trace_->tracks[launch.track].viewer_events.emplace_back();
        trace_->give_name(slice, call.name);
        slice.start_ns = launch.start_ns;
        slice.end_ns = launch.end_ns;
        slice.edit_details().category = "cuda_runtime";
        make_viewer_event(slice);
    }
    std::uint64_t arrows = 0;
    for (const Launched& work : launched_) {
        const auto found = calls_.find(work.correlation);
        if (work.kind == DeviceWork::kernel && found != calls_.end()) {
            const Launch& launch = found->second.launch;
            trace_->tracks[launch.track].flows.push_back(
                {'s', false, "ac2g", "ac2g", ++arrows,
                 std::midpoint(launch.start_ns, launch.end_ns)});
            trace_->tracks[work.track].flows.push_back(
                {'f', true, "ac2g", "ac2g", arrows, work.start_ns});
        }
    }
}

std::shared_ptr<const LoadedTrace> Capture::finish(std::uint64_t base_unix_ns) && {
    end_unfinished_ranges();
    link_work();
    draw_launches();
    trace_->name_skipped_kinds("rows left out, because tare does not read their kind");
    for (const auto& [thread, track] : tracks_) {
        trace_->tracks[track].thread.name = thread_names_[thread];
    }
    for (Track& track : trace_->tracks) {
        std::ranges::stable_sort(track.spans, {}, [](const Span& span) {
            return std::pair{span.start_ns, -span.end_ns};
        });
    }
    const std::int64_t origin = first_ns_.value_or(0);
    trace_->known.duration_ns = first_ns_ ? last_ns_ - origin : 0;
    trace_->known.start_unix_ns =
        base_unix_ns +
        static_cast<std::uint64_t>(base_unix_ns > 0 ? origin : std::max<std::int64_t>(0, origin));
    trace_->arrange(true, origin);
    return trace_;
}

}  // namespace tare::detail
