#include "profiler/analysis/cut.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "profiler/analysis/relay.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

/// Holds back each begin event until the range has lasted long enough and reached the cut. The
/// ancestors of a kept range are kept too.
class Cutter final : public Relay {
public:
    Cutter(const Cut& cut, TraceVisitor& next) : Relay{next}, cut_{cut} {}

    std::uint64_t kept = 0;

    void thread(const ThreadInfo& thread) override { Relay::thread(as_cut(thread)); }

    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        if (cut_ == Cut{}) {
            Relay::call_totals(totals, thread);
        }
    }

    void begin(const Span& range) override {
        open_.push_back({range, marks_.size()});
        pass_on_until(range.start_ns);
    }

    void end(const Span& range) override {
        pass_on_until(range.end_ns);
        Span part = range;
        if (cut_.from_ns > range.start_ns || cut_.to_ns < range.end_ns) {
            part = shortened(range, open_.back().children);
        }
        if (passed_ == open_.size()) {
            --passed_;
            Relay::end(part);
        }
        open_.pop_back();
        if (!open_.empty()) {
            open_.back().children.add(range, part);
        }
        if (passed_ == open_.size()) {
            pass_on_marks(marks_.size());
        }
    }

    void mark(const Span& mark) override {
        if (is_within(mark.start_ns)) {
            pass_on_until(mark.start_ns);
            marks_.push_back(mark);
            if (passed_ == open_.size()) {
                pass_on_marks(marks_.size());
            }
        }
    }

    void flow(const Flow& flow) override {
        if (cut_.least_ns == 0 && is_within(flow.at_ns)) {
            Relay::flow(flow);
        }
    }

    void viewer_event(const Span& event) override {
        if (is_metadata(event)) {
            Relay::viewer_event(event);
        } else if (event.is_mark ? is_within(event.start_ns)
                                 : is_kept(event.start_ns, event.end_ns)) {
            ++kept;
            Relay::viewer_event(shortened(event));
        }
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        if (is_kept(span.start_ns, span.end_ns)) {
            ++kept;
            Relay::async_span(shortened(span), as_cut(began_on));
        }
    }

private:
    /// The figures of some ranges, which a cut shortens.
    struct Figures {
        std::int64_t length_ns = 0;
        std::int64_t overhead_ns = 0;
        ThreadUsage usage;

        void add(const Span& range) {
            add_to(length_ns, range.end_ns - range.start_ns);
            add_to(overhead_ns, range.overhead_ns);
            if (range.usage() != nullptr) {
                usage.add(*range.usage());
            }
        }
    };

    /// Of the ranges directly inside one.
    struct Children {
        Figures whole;
        Figures within_cut;

        void add(const Span& range, const Span& part) {
            whole.add(range);
            within_cut.add(part);
        }
    };

    struct Open {
        Span range;
        std::size_t marks_before;  ///< How many of `marks_` came before it.
        Children children{};
    };

    [[nodiscard]] ThreadInfo as_cut(ThreadInfo thread) const {
        thread.has_totals = thread.has_totals && cut_ == Cut{};
        return thread;
    }

    [[nodiscard]] bool is_within(std::int64_t time_ns) const {
        return time_ns >= cut_.from_ns && time_ns <= cut_.to_ns;
    }

    [[nodiscard]] bool is_kept(std::int64_t start_ns, std::int64_t end_ns) const {
        return start_ns <= cut_.to_ns && end_ns >= cut_.from_ns &&
               end_ns - start_ns >= cut_.least_ns;
    }

    /// It keeps what its children have within the cut, and of its own overhead and usage the share
    /// that it keeps of its self time.
    [[nodiscard]] Span shortened(Span span, const Children& children) const {
        const std::int64_t whole_ns = span.end_ns - span.start_ns;
        span.start_ns = std::clamp(span.start_ns, cut_.from_ns, cut_.to_ns);
        span.end_ns = std::clamp(span.end_ns, span.start_ns, cut_.to_ns);
        const std::int64_t kept_ns = span.end_ns - span.start_ns;
        if (kept_ns == whole_ns) {
            return span;
        }
        const auto& [whole, within_cut] = children;
        const double share = std::clamp(
            static_cast<double>(kept_ns - within_cut.length_ns) /
                static_cast<double>(std::max<std::int64_t>(1, whole_ns - whole.length_ns)),
            0.0, 1.0);
        const auto own_overhead_ns =
            static_cast<double>(span.overhead_ns - std::min(span.overhead_ns, whole.overhead_ns));
        span.overhead_ns = std::llround(std::fmin(1e18, share * own_overhead_ns));
        add_to(span.overhead_ns, within_cut.overhead_ns);
        if (span.usage() != nullptr) {
            ThreadUsage own = *span.usage();
            own.add(whole.usage, -1);
            span.details = std::make_shared<Details>(*span.details);
            span.details->usage.emplace(within_cut.usage).add(own, share);
        }
        return span;
    }

    [[nodiscard]] Span shortened(const Span& span) const { return shortened(span, {}); }

    /// Forwards the begin events of the ranges that are kept if they last until `now_ns`.
    void pass_on_until(std::int64_t now_ns) {
        for (; passed_ < open_.size() && is_kept(open_[passed_].range.start_ns, now_ns);
             ++passed_) {
            pass_on_marks(open_[passed_].marks_before);
            ++kept;
            Relay::begin(shortened(open_[passed_].range));
        }
        if (passed_ == open_.size()) {
            pass_on_marks(marks_.size());
        }
    }

    void pass_on_marks(std::size_t end) {
        for (; marks_passed_ < end; ++marks_passed_) {
            marks_[marks_passed_].depth = static_cast<std::uint32_t>(passed_);
            ++kept;
            Relay::mark(marks_[marks_passed_]);
        }
        if (passed_ == open_.size()) {
            marks_.clear();
            marks_passed_ = 0;
        }
    }

    Cut cut_;
    std::vector<Open> open_;
    std::size_t passed_ = 0;  ///< How many of those the next visitor knows of.
    /// Marks that wait for the ranges around them.
    std::vector<Span> marks_;
    std::size_t marks_passed_ = 0;
};

TraceFacts facts_as_cut(TraceFacts facts, const Cut& cut) {
    if (const std::optional<SlowRule> rule =
            cut != Cut{} ? std::exchange(facts.kept_slow, std::nullopt) : std::nullopt) {
        facts.warnings.push_back(fmt::format(
            R"(it has only the calls of "{}" that took {} ns or more. The totals of all calls cannot )"
            "be cut, so they were left out.",
            rule->name, rule->least_ns));
    }
    if (cut.least_ns > 0) {
        facts.warnings.push_back(fmt::format(
            "ranges shorter than {} ns were cut out (--min-duration). Calls, means and quantiles "
            "cover only the longer ranges, and the removed time counts as the parents' self time.",
            cut.least_ns));
    }
    if (cut.from_ns > facts.cut_from_ns || cut.to_ns < facts.duration_ns) {
        facts.duration_ns = std::min(facts.duration_ns, cut.to_ns);
        facts.cut_from_ns = std::min(std::max(facts.cut_from_ns, cut.from_ns), facts.duration_ns);
        facts.warnings.push_back(
            fmt::format("only the part from {} ns to {} ns was kept, and the ranges that reached "
                        "beyond it were shortened.",
                        facts.cut_from_ns, facts.duration_ns));
    }
    return facts;
}

}  // namespace

CutTrace::CutTrace(const Trace& whole, const Cut& cut)
    : whole_{whole}, cut_{cut}, facts_{facts_as_cut(source_of(whole).facts(), cut)} {}

TraceFacts CutTrace::visit(TraceVisitor& visitor) const {
    Cutter cutter{cut_, visitor};
    last_facts_ = source_of(whole_).visit(cutter);
    spans_kept_ = cutter.kept;
    return facts_as_cut(last_facts_, cut_);
}

}  // namespace tare::detail
