#include "profiler/analysis/capture.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profiler/nvtx/label.hpp"
#include "profiler/trace/device_lanes.hpp"

namespace tare::detail {
namespace {

/// A thread's launches in order, each with the kernel time of those before it.
struct Launches {
    struct Each {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t kernel_ns;
        int device;
        std::int64_t before_ns = 0;
    };
    std::vector<Each> all;

    void sum_up() {
        std::ranges::sort(all, {}, &Each::start_ns);
        for (std::size_t i = 1; i < all.size(); ++i) {
            add_to(all[i].before_ns = all[i - 1].before_ns, all[i - 1].kernel_ns);
        }
    }

    [[nodiscard]] std::optional<DeviceTime> inside(const Span& range) const {
        const auto first = std::ranges::lower_bound(all, range.start_ns, {}, &Each::start_ns);
        auto stop = std::ranges::lower_bound(all, range.end_ns, {}, &Each::start_ns);
        stop -= stop > first && stop[-1].end_ns > range.end_ns ? 1 : 0;
        if (stop <= first) {
            return std::nullopt;
        }
        DeviceTime time{DeviceTime::State::timed, first->device,
                        stop[-1].before_ns - first->before_ns};
        add_to(time.length_ns, stop[-1].kernel_ns);
        return time;
    }
};

}  // namespace

bool Capture::accept(Time start, Time end) {
    constexpr std::int64_t farthest = 4'000'000'000'000'000'000;  // So that no length overflows.
    if (!start || !end || *end < *start || *start < -farthest || *end > farthest) {
        skip();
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

Extras& Capture::extras_of(Span& span) {
    if (span.note == nullptr) {
        span.note = &trace_->all_extras.emplace_back();
    }
    return *const_cast<Extras*>(static_cast<const Extras*>(span.note));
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
    span.name = trace_->keep(std::string{label.name});
    span.start_ns = start.value_or(0);
    span.end_ns = end.value_or(0);
    span.depth = unknown_depth;
    if (!domain.empty() || !label.fields.empty()) {
        extras_of(span) = {.category = trace_->keep(std::string{domain}),
                           .arguments = label.arguments()};
    }
    const std::size_t track = track_of(thread);
    if (shape == Shape::overlapping) {
        trace_->async_spans.emplace_back(span, track);
    } else {
        trace_->tracks[track].spans.push_back(span);
    }
}

void Capture::add_launch(Thread thread, Correlation correlation, Time start, Time end) {
    if (accept(start, end)) {
        launches_.try_emplace(correlation, Launch{thread, start.value_or(0), end.value_or(0)});
    }
}

void Capture::add_kernel(const Kernel& kernel, Time start, Time end) {
    if (!accept(start, end)) {
        return;
    }
    const auto [lane, is_new] =
        lanes_.try_emplace({kernel.process, kernel.device, kernel.stream}, trace_->tracks.size());
    if (is_new) {
        trace_->tracks.push_back(
            {{.process = kernel.process,
              .number = first_lane_number + static_cast<std::uint32_t>(lanes_.size() - 1),
              .name = fmt::format("GPU {} stream {}", kernel.device, kernel.stream),
              .device = kernel.device}});
    }
    Span& span = trace_->tracks[lane->second].spans.emplace_back();
    span.name = trace_->keep(std::string{kernel.name});
    span.start_ns = start.value_or(0);
    span.end_ns = end.value_or(0);
    span.depth = unknown_depth;
    extras_of(span).category = kernel_category;
    kernels_.push_back({kernel.correlation, kernel.device, lane->second, span.start_ns,
                        span.end_ns - span.start_ns});
}

void Capture::link_kernels() {
    std::uint64_t arrows = 0;
    for (const Launched& kernel : kernels_) {
        const auto found = launches_.find(kernel.correlation);
        if (found == launches_.end() || !tracks_.contains(found->second.thread)) {
            continue;
        }
        Launch& launch = found->second;
        add_to(launch.kernel_ns, kernel.length_ns);
        launch.device = kernel.device;
        trace_->tracks[track_of(launch.thread)].flows.push_back(
            {'s', false, "ac2g", "ac2g", ++arrows, launch.start_ns});
        trace_->tracks[kernel.track].flows.push_back(
            {'f', true, "ac2g", "ac2g", arrows, kernel.start_ns});
    }
}

void Capture::attribute() {
    std::vector<Launches> by_track(trace_->tracks.size());
    for (const auto& [correlation, launch] : launches_) {
        if (launch.device >= 0) {
            by_track[track_of(launch.thread)].all.push_back(
                {launch.start_ns, launch.end_ns, launch.kernel_ns, launch.device});
        }
    }
    const auto complete = [&](Span& span, std::size_t track) {
        span.end_ns = span.unfinished ? last_ns_ : span.end_ns;
        if (const std::optional<DeviceTime> time = by_track[track].inside(span)) {
            extras_of(span).device = time;
        }
    };
    for (std::size_t track = 0; track < by_track.size(); ++track) {
        by_track[track].sum_up();
        for (Span& span : trace_->tracks[track].spans) {
            complete(span, track);
        }
    }
    for (auto& [span, track] : trace_->async_spans) {
        complete(span, track);
    }
}

std::shared_ptr<const LoadedTrace> Capture::finish(std::uint64_t base_unix_ns) && {
    link_kernels();
    attribute();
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
