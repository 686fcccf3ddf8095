#pragma once

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Passes everything on to another visitor. A filter overrides what it changes.
class Relay : public TraceVisitor {
public:
    explicit Relay(TraceVisitor& next) : next_{next} {}

    void thread(const ThreadInfo& thread) override { next_.thread(thread); }
    void begin(const Span& range) override { next_.begin(range); }
    void end(const Span& range) override { next_.end(range); }
    void mark(const Span& mark) override { next_.mark(mark); }
    void flow(const Flow& flow) override { next_.flow(flow); }
    void viewer_event(const Span& event) override { next_.viewer_event(event); }
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        next_.async_span(span, began_on);
    }
    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        next_.call_totals(totals, thread);
    }
    [[nodiscard]] bool wants_inputs() const override { return next_.wants_inputs(); }

protected:
    ~Relay() = default;

private:
    TraceVisitor& next_;
};

}  // namespace tare::detail
