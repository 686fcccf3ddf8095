#include <algorithm>
#include <utility>

#include "profiler/nvtx/collector.hpp"
#include "profiler/nvtx/label.hpp"
#include "profiler/nvtx/message.hpp"

namespace tare::detail {
namespace {

struct CollectedTrace final : TraceSource {
    std::shared_ptr<const TraceData> events;
    std::map<std::uint32_t, std::string> thread_names;
    std::string process_name;

    [[nodiscard]] TraceFacts facts() const override { return events->facts(); }
    [[nodiscard]] std::uint64_t dropped_ranges() const noexcept override {
        return events->dropped_ranges();
    }
    void visit(TraceVisitor& visitor) const override;
    [[nodiscard]] std::vector<InputText> inputs(const Span& /*span*/) const override { return {}; }
    [[nodiscard]] Extras extras(const Span& span) const override {
        const Message message = MessageNames::unpack(span.note);
        return {.category = message.domain != 0 ? interned_text(message.domain) : "",
                .arguments = SplitLabel{message.text}.arguments()};
    }
};

/// Unpacks each span. One that was popped under another domain's range cannot nest, so it becomes
/// asynchronous, and what was inside it moves up.
class Unpacker final : public TraceVisitor {
public:
    Unpacker(const CollectedTrace& trace, TraceVisitor& visitor)
        : trace_{trace}, visitor_{visitor} {}
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;

    void thread(const ThreadInfo& thread) override {
        visitor_.thread(thread_ = named(thread));
        lifted_depths_.clear();
    }

    void span(const Span& packed) override {
        while (!lifted_depths_.empty() && lifted_depths_.back() >= packed.depth) {
            lifted_depths_.pop_back();
        }
        Span span = unpacked(packed);
        if (packed.note != nullptr) {
            const auto popped_at = load_words<Ticks>(static_cast<const Word*>(packed.note));
            span.end_ns = std::clamp(trace_.events->timeline.nanoseconds(popped_at), span.start_ns,
                                     span.end_ns);
            lifted_.emplace_back(span, thread_);
            lifted_depths_.push_back(std::exchange(lifted_.back().first.depth, 0));
        } else {
            span.depth -= static_cast<std::uint32_t>(lifted_depths_.size());
            visitor_.span(span);
        }
    }

    void async_span(const Span& packed, const ThreadInfo& thread) override {
        visitor_.async_span(unpacked(packed), named(thread));
    }

    void finish() {
        for (const auto& [span, thread] : lifted_) {
            visitor_.async_span(span, thread);
        }
    }

private:
    [[nodiscard]] ThreadInfo named(ThreadInfo thread) const {
        if (const auto given = trace_.thread_names.find(thread.number);
            given != trace_.thread_names.end()) {
            thread.name = given->second;
        }
        thread.process_name = trace_.process_name;
        return thread;
    }

    static Span unpacked(Span span) {
        const Message message = MessageNames::unpack(span.name.data());
        const SplitLabel label{message.text};
        span.note = message.domain != 0 || !label.fields.empty() ? span.name.data() : nullptr;
        span.name = label.name;
        return span;
    }

    const CollectedTrace& trace_;
    TraceVisitor& visitor_;
    ThreadInfo thread_;
    std::vector<std::uint32_t> lifted_depths_;
    std::vector<std::pair<Span, ThreadInfo>> lifted_;
};

void CollectedTrace::visit(TraceVisitor& visitor) const {
    Unpacker unpacker{*this, visitor};
    events->visit(unpacker);
    unpacker.finish();
}

}  // namespace

std::shared_ptr<const TraceSource> collected_trace(
    std::shared_ptr<const TraceData> events, std::map<std::uint32_t, std::string> thread_names,
    std::string process_name) {
    auto trace = std::make_shared<CollectedTrace>();
    trace->events = std::move(events);
    trace->thread_names = std::move(thread_names);
    trace->process_name = std::move(process_name);
    return trace;
}

}  // namespace tare::detail
