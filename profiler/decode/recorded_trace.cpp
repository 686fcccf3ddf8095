#include "profiler/decode/recorded_trace.hpp"

#include <map>

#include "profiler/decode/sampled_spans.hpp"
#include "profiler/decode/walker.hpp"
#include "profiler/record/name_table.hpp"

namespace tare::detail {

std::vector<ThreadBlocks> threads_of(const RecordedBlocks& blocks) {
    std::map<std::uint32_t, ThreadBlocks> by_number;
    for (const Piece& piece : blocks.pieces) {
        ThreadBlocks& thread = by_number[piece.thread.number];
        thread.identity = piece.thread;
        thread.pieces.push_back(piece.events);
    }
    std::vector<ThreadBlocks> threads;
    threads.reserve(by_number.size());
    for (auto& [number, thread] : by_number) {
        threads.push_back(std::move(thread));
    }
    return threads;
}

TraceFacts facts_of(const Setup& setup) {
    TraceFacts facts;
    facts.clock = setup.clock.name;
    facts.clock_fallback = setup.clock_fallback;
    facts.has_usage = setup.reads_usage;
    if (setup.clock.run_probe != nullptr && !setup.samples) {
        facts.calibration.emplace();
    }
    return facts;
}

TraceFacts facts_of(const RecordedBlocks& blocks) {
    TraceFacts facts = facts_of(blocks.setup);
    facts.start_unix_ns = blocks.progress.start_unix_ns;
    facts.duration_ns = blocks.timeline.duration_ns();
    facts.losses = blocks.progress.losses;
    facts.unmatched_ends = blocks.progress.stray_ends;
    if (blocks.setup.samples) {
        facts.sampling = sampling_of(blocks.progress.samples, facts.duration_ns);
    }
    for (const ThreadCounts& thread : blocks.counted_threads) {
        add_to_facts(thread, facts);
    }
    for (const CallSite* site = blocks.latest_call_site; site != nullptr; site = site->earlier) {
        facts.call_sites.push_back({std::string{interned_text(site->name)},
                                    {std::string{interned_text(site->file)}, site->line}});
    }
    put_in_order(facts.call_sites);
    return facts;
}

TraceFacts walk(const RecordedBlocks& blocks, TraceVisitor& visitor, LayerDecoder* layer) {
    TraceFacts facts = facts_of(blocks);
    AsyncPairs async_pairs{visitor};
    Walk shared{blocks.setup, blocks.timeline, blocks.rank.value_or(0), async_pairs, layer};
    const auto info_of = [&](const ThreadIdentity& identity) {
        return ThreadInfo{.process = blocks.process,
                          .number = identity.number,
                          .name = identity.name.data(),
                          .rank = blocks.rank ? std::to_string(*blocks.rank) : ""};
    };
    for (const ThreadCounts& thread : blocks.counted_threads) {
        visitor.thread(info_of(thread.identity));
        visit_sampled_nodes(thread, visitor);
    }
    for (const auto& [identity, pieces] : threads_of(blocks)) {
        Walker walker{shared, info_of(identity), visitor};
        for (const std::span<const Word> piece : pieces) {
            walker.read(piece);
        }
        walker.finish(facts.duration_ns);
    }
    async_pairs.finish(facts.duration_ns);
    shared.add_to(facts);
    return facts;
}

RecordedTrace::RecordedTrace(std::shared_ptr<const RecordedBlocks> blocks,
                             std::shared_ptr<const Layer> layer)
    : blocks_{std::move(blocks)},
      layer_{layer != nullptr ? std::move(layer) : std::shared_ptr{blocks_->layer}},
      facts_{facts_of(*blocks_)} {}

TraceFacts RecordedTrace::visit(TraceVisitor& visitor) const {
    return walk(
        *blocks_, visitor,
        layer_ != nullptr ? layer_->make_decoder(blocks_->timeline, visitor).get() : nullptr);
}

SpanCounts count_spans(const RecordedBlocks& blocks, std::optional<std::uint32_t> only) {
    struct Counter final : TraceVisitor {
        std::optional<std::uint32_t> only;
        bool is_counted = false;
        SpanCounts counts;

        [[nodiscard]] bool wants_inputs() const override { return false; }
        void thread(const ThreadInfo& thread) override {
            is_counted = !only || only == thread.number;
        }
        void end(const Span& range) override {
            if (is_counted) {
                constexpr SampledCalls traced{.calls = 1};
                counts.ranges +=
                    range.details != nullptr ? range.details->sampled.value_or(traced).calls : 1;
            }
            counts.unfinished += is_counted && range.unfinished ? 1U : 0U;
        }
    };
    Counter counter;
    counter.only = only;
    counter.counts.unmatched_ends = walk(blocks, counter).unmatched_ends;
    return counter.counts;
}

}  // namespace tare::detail
