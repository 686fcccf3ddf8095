#include "profiler/trace/device_lanes.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tare::detail {

void DeviceLanes::add(const Span& host, const DeviceInterval* interval, TraceVisitor& visitor) {
    for (auto& [key, lane] : lanes_) {
        for (; !lane.open.empty() && lane.open.back().host_depth >= host.depth;
             lane.open.pop_back()) {
            lane.earliest_ns = std::max(lane.earliest_ns, lane.open.back().end_ns);
        }
    }
    if (interval == nullptr || interval->time.state != DeviceTime::State::timed) {
        return;
    }
    // A stream keeps the host's order. Rounding, or a change of anchor, may blur that by a few
    // microseconds, which a viewer would take for an overlap.
    Lane& lane = lanes_[{interval->time.device, interval->stream}];
    Span span;
    span.name = host.name;
    span.depth = static_cast<std::uint32_t>(lane.open.size());
    span.start_ns = std::max(interval->start_monotonic_ns - origin_ns_, lane.earliest_ns);
    span.end_ns = span.start_ns + interval->time.length_ns;
    if (!lane.open.empty()) {
        span.end_ns = std::min(span.end_ns, lane.open.back().end_ns);
        span.start_ns = std::min(span.start_ns, span.end_ns);
    }
    lane.earliest_ns = span.start_ns;
    lane.open.push_back({host.depth, span.end_ns});
    lane.spans.emplace_back(span, ++arrows_);
    visitor.flow({'s', false, "ac2g", "ac2g", arrows_, host.start_ns});
}

void DeviceLanes::flush(const ThreadInfo& thread, TraceVisitor& visitor) {
    for (const auto& [key, lane] : std::exchange(lanes_, {})) {
        ThreadInfo info = thread;
        info.number = first_lane_number + lanes_given_++;
        info.name = fmt::format("GPU {} stream {}, from {} #{}", key.first, key.second, thread.name,
                                thread.number);
        info.device = key.first;
        info.repeats_host = true;
        visitor.thread(info);
        for (const auto& [span, arrow] : lane.spans) {
            visitor.span(span);
            visitor.flow({'f', true, "ac2g", "ac2g", arrow, span.start_ns});
        }
    }
}

}  // namespace tare::detail
