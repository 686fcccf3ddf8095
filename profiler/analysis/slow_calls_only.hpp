#pragma once

#include <tare/trace.hpp>

#include "profiler/model/slow_call_keeper.hpp"

namespace tare::detail {

/// What TARE_KEEP_SLOW would have kept of a trace: its slow calls, and the totals of all calls.
class SlowCallsOnly final : public TraceSource {
public:
    SlowCallsOnly(const Trace& whole, SlowRule rule)
        : whole_{whole}, rule_{std::move(rule)}, facts_{with_rule(source_of(whole).facts())} {}

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return facts_; }

    TraceFacts visit(TraceVisitor& visitor) const override {
        SlowCallKeeper keeper{rule_, visitor};
        const TraceFacts facts = source_of(whole_).visit(keeper);
        keeper.finish();
        return with_rule(facts);
    }

private:
    [[nodiscard]] TraceFacts with_rule(TraceFacts facts) const {
        // A trace that has been through the same rule with a higher limit lacks the calls between.
        const bool had_limit = facts.kept_slow && facts.kept_slow->name == rule_.name;
        facts.kept_slow = {rule_.name,
                           std::max(rule_.least_ns, had_limit ? facts.kept_slow->least_ns : 0)};
        return facts;
    }

    Trace whole_;
    SlowRule rule_;
    TraceFacts facts_;
};

}  // namespace tare::detail
