#include "profiler/analysis/cut.hpp"

#include <algorithm>
#include <cmath>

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

    void begin(const Span& range) override {
        open_.push_back({range, marks_.size()});
        pass_on_until(range.start_ns);
    }

    void end(const Span& range) override {
        pass_on_until(range.end_ns);
        if (passed_ == open_.size()) {
            --passed_;
            Relay::end(shortened(range));
        }
        open_.pop_back();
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
            Relay::async_span(shortened(span), began_on);
        }
    }

private:
    struct Open {
        Span range;
        std::size_t marks_before;  ///< How many of `marks_` came before it.
    };

    [[nodiscard]] bool is_within(std::int64_t time_ns) const {
        return time_ns >= cut_.from_ns && time_ns <= cut_.to_ns;
    }

    [[nodiscard]] bool is_kept(std::int64_t start_ns, std::int64_t end_ns) const {
        return start_ns <= cut_.to_ns && end_ns >= cut_.from_ns &&
               end_ns - start_ns >= cut_.least_ns;
    }

    [[nodiscard]] Span shortened(Span span) const {
        const std::int64_t whole_ns = span.end_ns - span.start_ns;
        span.start_ns = std::max(span.start_ns, cut_.from_ns);
        span.end_ns = std::clamp(span.end_ns, span.start_ns, cut_.to_ns);
        if (const std::int64_t kept_ns = span.end_ns - span.start_ns; kept_ns < whole_ns) {
            span.overhead_ns =
                std::llround(static_cast<double>(span.overhead_ns) *
                             (static_cast<double>(kept_ns) / static_cast<double>(whole_ns)));
        }
        return span;
    }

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

TraceFacts as_cut(TraceFacts facts, const Cut& cut) {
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
    : whole_{whole}, cut_{cut}, facts_{as_cut(source_of(whole).facts(), cut)} {}

TraceFacts CutTrace::visit(TraceVisitor& visitor) const {
    Cutter cutter{cut_, visitor};
    last_facts_ = source_of(whole_).visit(cutter);
    spans_kept_ = cutter.kept;
    return as_cut(last_facts_, cut_);
}

}  // namespace tare::detail
