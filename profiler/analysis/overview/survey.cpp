#include "profiler/analysis/overview/survey.hpp"

#include <algorithm>

#include "profiler/analysis/call_describer.hpp"
#include "profiler/analysis/relay.hpp"
#include "profiler/model/device_work.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

/// They take about 20 MB.
constexpr std::size_t most_surveyed_paths = std::size_t{1} << 18;

[[gnu::noinline]] void rank_among_slowest(NameCalls& name, const CallPlace& call) {
    std::vector<CallPlace>& slowest = name.slowest;
    if (slowest.size() == 1) {
        slowest.reserve(NameCalls::most_slowest);
    }
    const auto place = std::ranges::find_if(slowest,
                                            [&](const CallPlace& other) {
                                                return std::pair{call.length_ns, other.start_ns} >
                                                       std::pair{other.length_ns, call.start_ns};
                                            }) -
                       slowest.begin();
    if (std::cmp_less(place, NameCalls::most_slowest)) {
        slowest.resize(std::min(slowest.size(), NameCalls::most_slowest - 1));
        slowest.insert(slowest.begin() + place, call);
        name.bar_ns = slowest.size() == NameCalls::most_slowest ? slowest.back().length_ns : 0;
    }
}

/// Takes notes on the events that it passes on to a summary.
class Surveyor final : public Relay {
public:
    Surveyor(Survey& survey, TraceVisitor& next)
        : Relay{next}, survey_{survey}, tree_{*survey.tree} {}

    void thread(const ThreadInfo& thread) override {
        Relay::thread(thread);
        tree_.thread(thread);
        thread_ = &survey_.threads.emplace_back(SurveyedThread{thread});
        thread_index_ = static_cast<std::uint32_t>(survey_.threads.size() - 1);
    }

    void begin(const Span& range) override {
        Relay::begin(range);
        tree_.begin(range);
    }

    void end(const Span& range) override {
        Relay::end(range);
        const NameId name = tree_.innermost_name();
        tree_.end(range);
        if (range.details != nullptr && range.details->sampled) {
            thread_->is_sampled = true;
            return;
        }
        if (tree_.depth() == 0) {
            add_to(thread_->in_ranges_ns, range.end_ns - range.start_ns);
        }
        if (!thread_->info.repeats_host) {
            count(name, range, thread_->info, thread_index_);
        }
    }

    void mark(const Span& mark) override {
        Relay::mark(mark);
        tree_.mark(mark);
    }

    void viewer_event(const Span& event) override {
        Relay::viewer_event(event);
        tree_.viewer_event(event);
        if (thread_->info.device && device_work_in(event.details->category)) {
            add_to(thread_->in_transfers_ns, event.end_ns - event.start_ns);
        }
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        Relay::async_span(span, began_on);
        tree_.async_span(span, began_on);
        count(tree_.names().id_of(span), span, began_on, CallPlace::asynchronous);
    }

    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        Relay::call_totals(totals, thread);
        tree_.call_totals(totals, thread);
        for (const PathTotals& path : totals.paths) {
            NameCalls& name = grown_to(survey_.names, tree_.names().id_of(path.name));
            name.calls += static_cast<std::uint64_t>(path.calls);
            add_to(name.sum_ns, path.total_ns);
            add_to(name.overhead_ns, path.overhead_ns);
        }
    }

private:
    [[gnu::always_inline]] void count(NameId id, const Span& call, const ThreadInfo& thread,
                                      std::uint32_t thread_index) {
        NameCalls& name = grown_to(survey_.names, id);
        const std::int64_t length_ns = length_of(call, survey_.raw);
        if (!thread.has_totals) {
            ++name.calls;
            add_to(name.sum_ns, call.end_ns - call.start_ns);
            add_to(name.overhead_ns, call.overhead_ns);
        }
        if (length_ns >= name.bar_ns || name.bar_ns == 0) {
            rank_among_slowest(name,
                               {std::max<std::int64_t>(0, length_ns), call.start_ns, call.end_ns,
                                thread_index, static_cast<std::uint32_t>(tree_.depth())});
        }
    }

    Survey& survey_;
    PathTree& tree_;
    SurveyedThread* thread_ = nullptr;
    std::uint32_t thread_index_ = 0;
};

/// Has each visit fill in a survey too.
struct SurveyedTrace final : TraceSource {
    const TraceSource& trace;
    Survey& survey;

    SurveyedTrace(const TraceSource& whole, Survey& notes) : trace{whole}, survey{notes} {}

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return trace.facts(); }
    TraceFacts visit(TraceVisitor& visitor) const override {
        Surveyor surveyor{survey, visitor};
        return survey.facts = trace.visit(surveyor);
    }
};

}  // namespace

Survey survey_of(const TraceSource& trace, const SummaryOptions& options) {
    PathLimits limits = readable_depths;
    limits.paths = most_surveyed_paths;
    Survey survey;
    survey.raw = options.raw;
    survey.tree = std::make_unique<PathTree>(limits);
    survey.summary = summarize_source(SurveyedTrace{trace, survey}, options, false);
    if (const std::optional<Calibration>& calibration = survey.facts.calibration;
        calibration && !options.raw) {
        for (NameCalls& name : survey.names) {
            name.sum_ns = calibration->corrected(name.sum_ns, name.overhead_ns);
        }
    }
    return survey;
}

}  // namespace tare::detail
