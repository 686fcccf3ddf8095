#include "profiler/trace/trace_data.hpp"

#include <algorithm>
#include <map>

#include "profiler/kernels/kernel_note.hpp"
#include "profiler/trace/decode.hpp"
#include "profiler/trace/device_lanes.hpp"
#include "profiler/trace/input_text.hpp"

namespace tare::detail {
namespace {

ThreadInfo info_of(const TraceData& trace, const ThreadIdentity& thread) {
    return {.process = trace.process,
            .number = thread.number,
            .name = thread.name.data(),
            .rank = trace.rank ? std::to_string(*trace.rank) : ""};
}

/// Both ends work out the id for themselves, so nothing has to be remembered between them.
Flow flow_of(const Span& span) {
    constexpr unsigned number_bits = 36;
    const auto number =
        static_cast<std::uint64_t>(span.link.number) % (std::uint64_t{1} << number_bits);
    return {span.is_backward ? 'f' : 's',
            span.is_backward,
            "fwdbwd",
            "fwdbwd",
            std::uint64_t{span.link.thread} << number_bits | number,
            span.start_ns};
}

void visit_async_spans(const TraceData& trace, TraceVisitor& visitor) {
    struct Pair {
        Span span;
        const Piece* began = nullptr;
        bool ended = false;
    };
    const auto give = [&](Pair& pair) {
        Span& span = pair.span;
        span.unfinished = !pair.ended;
        span.end_ns =
            std::max(span.start_ns, pair.ended ? span.end_ns : trace.timeline.duration_ns());
        visitor.async_span(span, info_of(trace, pair.began->thread));
    };
    // Either half may come first, as threads hand in their blocks at different times.
    std::map<std::uint64_t, Pair> halves;
    for (const Piece& piece : trace.pieces) {
        for_each_event(piece.events, trace.setup.decode_name, [&](const Event& event) {
            if (event.kind != Kind::async_begin && event.kind != Kind::async_end) {
                return;
            }
            const auto id = load_words<std::uint64_t>(event.payload);
            Pair& pair = halves[id];
            if (event.kind == Kind::async_begin) {
                pair.span.name = event.name;
                pair.span.start_ns = trace.timeline.nanoseconds(event.ticks);
                pair.began = &piece;
            } else {
                pair.span.end_ns = trace.timeline.nanoseconds(event.ticks);
                pair.ended = true;
            }
            if (pair.began != nullptr && pair.ended) {
                give(pair);
                halves.erase(id);
            }
        });
    }
    for (auto& [id, pair] : halves) {
        // An end alone belongs to a span that was dropped, and counted then.
        if (pair.began != nullptr) {
            give(pair);
        }
    }
}

}  // namespace

TraceData::~TraceData() {
    for (const Piece& piece : pieces) {
        release_block(piece.block);
    }
}

void TraceData::hold(Block* block, const Word* end) {
    pieces.push_back({block, {block->begin(), end}, block->thread});
    ++block->holders;
}

TraceFacts TraceData::facts() const {
    const DecodeCounts counts = count_spans(*this);
    TraceFacts facts;
    facts.start_unix_ns = start_unix_ns;
    facts.duration_ns = timeline.duration_ns();
    facts.clock = setup.clock.name;
    facts.clock_fallback = setup.clock_fallback;
    facts.losses = losses;
    facts.unmatched_ends = counts.unmatched_ends + stray_ends;
    if (setup.range_cost_ns > 0) {
        const std::uint64_t written = counts.ranges + (setup.keeps_newest ? losses.ranges : 0);
        facts.range_cost_ns =
            setup.range_cost_ns + static_cast<double>(refill_ns) /
                                      static_cast<double>(std::max<std::uint64_t>(written, 1));
    }
    return facts;
}

void TraceData::visit(TraceVisitor& visitor) const {
    DeviceLanes lanes{timeline.origin_ns()};
    std::uint64_t async_spans = 0;
    for (const ThreadBlocks& thread : threads_of(*this)) {
        const ThreadInfo info = info_of(*this, thread.identity);
        visitor.thread(info);
        async_spans += decode(*this, thread, [&](const Span& span) {
                           visitor.span(span);
                           if (span.link.number >= 0) {
                               visitor.flow(flow_of(span));
                           }
                           if (!devices.empty()) {
                               lanes.add(span, interval_of(span), visitor);
                           }
                       }).async_spans;
        lanes.flush(info, visitor);
    }
    if (async_spans > 0) {
        visit_async_spans(*this, visitor);
    }
}

const DeviceInterval* TraceData::interval_of(const Span& span) const noexcept {
    if (span.device == nullptr) {
        return nullptr;
    }
    const DeviceSlot slot = DeviceSlot::from(static_cast<const Word*>(span.device));
    if (slot.device >= devices.size()) {
        return nullptr;
    }
    const DeviceIntervals& device = devices[slot.device];
    const std::uint64_t index = slot.index - device.first;
    return index < device.intervals.size() ? &device.intervals[index] : nullptr;
}

Extras TraceData::extras(const Span& span) const {
    Extras extras;
    if (span.note != nullptr) {
        extras.kernel = kernel_call_from(static_cast<const Word*>(span.note), rank.value_or(0));
    }
    if (span.device != nullptr) {
        const DeviceInterval* const interval = interval_of(span);
        extras.device = interval != nullptr ? interval->time : DeviceTime{};
    }
    return extras;
}

std::vector<InputText> TraceData::inputs(const Span& span) const {
    const auto* const payload = static_cast<const Word*>(span.inputs);
    return input_texts(setup.decode_inputs({payload, payload[-1] & max_value}));
}

}  // namespace tare::detail
