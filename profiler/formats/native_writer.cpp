#include <map>
#include <memory>

#include "profiler/formats/lane_encoder.hpp"
#include "profiler/formats/writers.hpp"

namespace tare::detail {
namespace {

class NativeWriter final : public TraceVisitor {
public:
    NativeWriter(const TraceFacts& facts, const Sink& sink) : sink_{sink} {
        const native::FileHeader header{.extents = {{{sizeof(header), native::to_the_end}}}};
        out_ = native::bytes_of(header);
        // An early copy, in case the file is cut off before the final facts.
        native::append_chunk(out_, native::ChunkType::facts, 0, facts);
    }

    void thread(const ThreadInfo& thread) override {
        hand_over();
        lanes_[{thread.process, thread.number}] = ++lane_;
        native::append_chunk(out_, native::ChunkType::thread, lane_, thread);
        encoder_ = std::make_unique<native::LaneEncoder>();
    }

    void begin(const Span& range) override { encoder().begin(range); }
    void end(const Span& range) override { encoder().end(range); }
    void mark(const Span& mark) override { encoder().mark(mark); }
    void flow(const Flow& flow) override { encoder().flow(flow); }
    [[nodiscard]] bool takes_bare_events() const override { return true; }
    void bare_events(const BareEvents& bare) override { encoder().bare_events(bare); }
    void viewer_event(const Span& event) override { encoder().viewer_event(event); }
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        encoder().add_async_span(span, lanes_.at({began_on.process, began_on.number}));
    }
    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        encoder().add_call_totals(totals, lanes_.at({thread.process, thread.number}));
    }

    void finish(const TraceFacts& facts) {
        hand_over();
        native::append_chunk(out_, native::ChunkType::last_facts, 0, facts);
        sink_(out_);
    }

private:
    native::LaneEncoder& encoder() {
        // Chunks are small, because a truncated file loses its last chunk.
        if (encoder_->waiting().size() >= std::size_t{32} << 10) {
            hand_over();
        }
        return *encoder_;
    }

    void hand_over() {
        if (encoder_ != nullptr && !encoder_->waiting().empty()) {
            encoder_->move_chunk_to(out_, lane_);
        }
        if (out_.size() >= piece_bytes) {
            sink_(out_);
            out_.clear();
        }
    }

    const Sink& sink_;
    std::string out_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>
        lanes_;  ///< By process and thread.
    std::uint32_t lane_ = 0;
    std::unique_ptr<native::LaneEncoder> encoder_;
};

}  // namespace

void write_native_trace(const TraceSource& trace, const Sink& sink) {
    NativeWriter writer{trace.facts(), sink};
    writer.finish(trace.visit(writer));
}

}  // namespace tare::detail
