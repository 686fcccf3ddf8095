#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <tare/trace.hpp>

#include "profiler/decode/layer.hpp"
#include "profiler/record/recorded_blocks.hpp"

namespace tare::detail {

struct ThreadBlocks {
    ThreadIdentity identity;
    std::vector<std::span<const Word>> pieces;
};

/// The threads that recorded, by number.
std::vector<ThreadBlocks> threads_of(const RecordedBlocks& blocks);

/// Only what the setup says.
TraceFacts facts_of(const Setup& setup);
/// All that is known without reading an event.
TraceFacts facts_of(const RecordedBlocks& blocks);

/// As TraceSource::visit(). `layer` may be null.
TraceFacts walk(const RecordedBlocks& blocks, TraceVisitor& visitor, LayerDecoder* layer = nullptr);

/// Blocks in memory, as a trace. They are decoded anew at each visit.
class RecordedTrace final : public TraceSource {
public:
    /// Without a `layer`, it has that of the recording's mode.
    explicit RecordedTrace(std::shared_ptr<const RecordedBlocks> blocks,
                           std::shared_ptr<const Layer> layer = {});

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return facts_; }
    TraceFacts visit(TraceVisitor& visitor) const override;
    [[nodiscard]] const RecordedBlocks& blocks() const noexcept { return *blocks_; }

private:
    std::shared_ptr<const RecordedBlocks> blocks_;
    std::shared_ptr<const Layer> layer_;
    TraceFacts facts_;
};

inline Trace make_trace(std::shared_ptr<const RecordedBlocks> blocks) {
    return make_trace(std::make_shared<const RecordedTrace>(std::move(blocks)));
}

struct SpanCounts {
    std::uint64_t ranges = 0;
    std::uint64_t unfinished = 0;
    std::uint64_t unmatched_ends = 0;
};

/// Counts the spans of every thread, or of thread `only`. Unmatched ends always cover all threads.
SpanCounts count_spans(const RecordedBlocks& blocks, std::optional<std::uint32_t> only = {});

}  // namespace tare::detail
