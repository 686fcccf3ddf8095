#pragma once

#include <map>

#include "profiler/model/call_tallier.hpp"
#include "profiler/model/held_events.hpp"

namespace tare::detail {

/// Passes on only the slow calls of one name, each with all inside it and with no range around it.
/// It sums up every call, kept or not, in its thread's totals. Arrows are dropped.
///
/// Unlike other visitors it may be told of a thread again, and then goes on where it left off.
class SlowCallKeeper final : public TraceVisitor {
public:
    /// A call with more events than this is kept, slow or not, so that memory stays bounded.
    static constexpr std::size_t most_held_events = 1'000'000;

    struct Thread {
        ThreadInfo info;
        CallTallier tallier;
        /// One more than the depth of the outermost open call of the name, or 0 if none is open.
        std::size_t call_depth = 0;
        std::int64_t call_start_ns = 0;
        /// That call has proved slow, and the next visitor has had its events so far.
        bool is_kept = false;
        HeldEvents held{};  ///< Its events so far, until then.
    };
    /// By process and number.
    using Threads = std::map<std::pair<std::uint32_t, std::uint32_t>, Thread>;

    SlowCallKeeper(const SlowRule& rule, TraceVisitor& next)
        : wanted_{names_.id_of(rule.name)}, least_ns_{rule.least_ns}, next_{next} {}
    SlowCallKeeper(const SlowCallKeeper&) = delete;
    SlowCallKeeper& operator=(const SlowCallKeeper&) = delete;

    void thread(const ThreadInfo& thread) override;
    void begin(const Span& range) override;
    void end(const Span& range) override;
    void mark(const Span& mark) override;
    [[nodiscard]] bool takes_bare_events() const override { return true; }
    void bare_events(const BareEvents& bare) override;
    void viewer_event(const Span& event) override;
    void async_span(const Span& span, const ThreadInfo& began_on) override;
    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override;
    [[nodiscard]] bool wants_inputs() const override { return next_.wants_inputs(); }

    /// After all threads: gives the next visitor their totals.
    void finish();

    // For a keeper that is saved, and goes on in another process.
    [[nodiscard]] Threads& threads() { return threads_; }
    [[nodiscard]] PlainNames& names() { return names_; }
    Thread& state_of(const ThreadInfo& thread);

private:
    /// For an event inside a call of the name. `tell` is the visitor's function for it.
    void hold_or_pass_on(void (TraceVisitor::*tell)(const Span&), const Span& span,
                         std::int64_t now_ns);

    /// The same for bare events, whose first lies `depth` deep in the call.
    void hold_or_pass_on(const BareEvents& bare, std::size_t depth);
    /// Passes the held events on if their call has proved slow by `now_ns`.
    void keep_if_slow(std::int64_t now_ns);
    void end_call();

    PlainNames names_;
    std::vector<NameId> bare_names_;  ///< By a bare event's id: that of `names_`, or 0.
    NameId wanted_;
    std::int64_t least_ns_;
    TraceVisitor& next_;
    Threads threads_;
    Thread* present_ = nullptr;
};

}  // namespace tare::detail
