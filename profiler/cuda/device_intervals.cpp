#include "profiler/cuda/device_intervals.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "profiler/model/nested_spans.hpp"
#include "profiler/record/back_end.hpp"

namespace tare::detail {
namespace {

class DeviceDecoder final : public LayerDecoder {
public:
    DeviceDecoder(const std::vector<DeviceIntervals>& devices, std::int64_t origin_ns,
                  TraceVisitor& visitor)
        : devices_{devices}, origin_ns_{origin_ns}, visitor_{visitor} {}

    void span_begins(Span& host, const Word* /*name*/) override {
        for (auto& [key, lane] : lanes_) {
            for (; !lane.open.empty() && lane.open.back().host_depth >= host.depth;
                 lane.open.pop_back()) {
                lane.earliest_ns = std::max(lane.earliest_ns, lane.open.back().end_ns);
            }
        }
    }

    void attach(Span& host, Attachment type, const Word* payload) override {
        if (type != Attachment::device_slot) {
            return;
        }
        const DeviceInterval* const interval = interval_at(DeviceSlotPayload::decode(payload));
        host.edit_details().device = interval != nullptr ? interval->time : DeviceTime{};
        if (interval != nullptr && interval->time.state == DeviceTime::State::timed) {
            add_to_lane(host, *interval);
        }
    }

    void thread_ends(const ThreadInfo& thread) override {
        for (const auto& [key, lane] : std::exchange(lanes_, {})) {
            ThreadInfo info = thread;
            info.number = first_lane_number + lanes_given_++;
            info.name = fmt::format("GPU {} stream {}, from {} #{}", key.first, key.second,
                                    thread.name, thread.number);
            info.device = key.first;
            info.repeats_host = true;
            visitor_.thread(info);
            visit_nested_spans(lane.spans, lane.arrows, visitor_);
        }
    }

private:
    struct Open {
        std::uint32_t host_depth;
        std::int64_t end_ns;
    };
    struct Lane {
        std::vector<Span> spans;
        std::vector<Flow> arrows;
        std::vector<Open> open;
        std::int64_t earliest_ns = 0;  ///< At which the next span may start.
    };

    /// Null if it has been discarded.
    [[nodiscard]] const DeviceInterval* interval_at(DeviceSlot slot) const {
        if (slot.device >= devices_.size()) {
            return nullptr;
        }
        const DeviceIntervals& device = devices_[slot.device];
        const std::uint64_t index = slot.index - device.first;
        return index < device.intervals.size() ? &device.intervals[index] : nullptr;
    }

    void add_to_lane(const Span& host, const DeviceInterval& interval) {
        // A stream keeps the host's order. Rounding, or a change of anchor, may blur that by a few
        // microseconds, which a viewer would take for an overlap.
        Lane& lane = lanes_[{interval.time.device, interval.stream}];
        Span& span = lane.spans.emplace_back();
        span.name = host.name;
        span.name_id = host.name_id;
        span.depth = static_cast<std::uint32_t>(lane.open.size());
        span.start_ns = std::max(interval.start_monotonic_ns - origin_ns_, lane.earliest_ns);
        span.end_ns = span.start_ns + interval.time.length_ns;
        if (!lane.open.empty()) {
            span.end_ns = std::min(span.end_ns, lane.open.back().end_ns);
            span.start_ns = std::min(span.start_ns, span.end_ns);
        }
        lane.earliest_ns = span.start_ns;
        lane.open.push_back({host.depth, span.end_ns});
        lane.arrows.push_back({'f', true, "ac2g", "ac2g", ++arrows_, span.start_ns});
        visitor_.flow({'s', false, "ac2g", "ac2g", arrows_, host.start_ns});
    }

    const std::vector<DeviceIntervals>& devices_;
    std::int64_t origin_ns_;
    TraceVisitor& visitor_;
    std::map<std::pair<int, std::uint32_t>, Lane>
        lanes_;  ///< Of the present thread, by device and stream.
    std::uint64_t arrows_ = 0;
    std::uint32_t lanes_given_ = 0;
};

}  // namespace

std::unique_ptr<LayerDecoder> DeviceLayer::make_decoder(const Timeline& timeline,
                                                        TraceVisitor& visitor) const {
    return std::make_unique<DeviceDecoder>(devices, timeline.origin_ns(), visitor);
}

}  // namespace tare::detail
