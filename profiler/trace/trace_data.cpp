#include "profiler/trace/trace_data.hpp"

#include <algorithm>
#include <map>

#include "profiler/trace/decode.hpp"
#include "profiler/trace/input_text.hpp"

namespace tare::detail {
namespace {

ThreadInfo info_of(const TraceData& trace, const ThreadIdentity& thread) {
    return {trace.process, thread.number, thread.name.data()};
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
    facts.unmatched_ends = counts.unmatched_ends;
    if (setup.range_cost_ns > 0) {
        const std::uint64_t written = counts.ranges + (setup.keeps_newest ? losses.ranges : 0);
        facts.range_cost_ns =
            setup.range_cost_ns + static_cast<double>(refill_ns) /
                                      static_cast<double>(std::max<std::uint64_t>(written, 1));
    }
    return facts;
}

void TraceData::visit(TraceVisitor& visitor) const {
    for (const ThreadBlocks& thread : threads_of(*this)) {
        visitor.thread(info_of(*this, thread.identity));
        decode(*this, thread, [&](const Span& span) { visitor.span(span); });
    }
    visit_async_spans(*this, visitor);
}

std::vector<InputText> TraceData::inputs(const Span& span) const {
    const auto* const payload = static_cast<const Word*>(span.inputs);
    return input_texts(setup.decode_inputs({payload, payload[-1] & max_value}));
}

}  // namespace tare::detail
