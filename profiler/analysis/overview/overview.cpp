#include "profiler/analysis/overview/overview.hpp"

#include <algorithm>

#include "profiler/analysis/overview/overview_plan.hpp"
#include "profiler/analysis/overview/row_quantiles.hpp"
#include "profiler/analysis/overview/slow_call_catcher.hpp"
#include "profiler/model/device_work.hpp"
#include "profiler/model/summarize.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {
namespace {

/// Fills in a plan's overview.
class OverviewFiller final : public TraceVisitor {
public:
    OverviewFiller(OverviewPlan& plan, Survey& survey)
        : plan_{plan},
          overview_{plan.overview},
          survey_{survey},
          names_{survey.tree->names()},
          slow_calls_{survey, overview_.names},
          quantiles_{survey.summary.rows, names_} {
        for (NameOverview& name : overview_.names) {
            grown_to(latencies_, name.name) = &name.latency;
        }
    }

    [[nodiscard]] bool wants_inputs() const override { return false; }

    void thread(const ThreadInfo& thread) override {
        slow_calls_.thread(thread);
        const auto lane_at = [&](std::optional<std::size_t> index) {
            return index ? &overview_.lanes[*index] : nullptr;
        };
        const OverviewPlan::Lanes& lanes = plan_.lanes[key_of(thread)];
        ranges_.go_to(lane_at(lanes.of_ranges));
        transfers_.go_to(lane_at(lanes.of_transfers));
        now_ns_ = 0;
        repeats_host_ = thread.repeats_host;
        counters_.clear();
        const std::string rank = rank_of(thread, survey_.facts.has_several_processes);
        for (CounterOverview& counter : overview_.counters) {
            if (counter.rank == rank) {
                counters_[counter.name] = &counter;
            }
        }
    }

    void begin(const Span& range) override {
        pass_time_to(range.start_ns);
        slow_calls_.begin(names_.id_of(range), range.start_ns);
    }

    void end(const Span& range) override {
        pass_time_to(range.end_ns);
        if (!repeats_host_ && (range.details == nullptr || !range.details->sampled)) {
            add_length(slow_calls_.calls().name(), range);
        }
        slow_calls_.end(range);
    }

    void mark(const Span& mark) override {
        slow_calls_.mark(mark);
        if (mark.is_counter) {
            add_value(mark.name, mark.value, mark.start_ns);
        }
    }

    void viewer_event(const Span& event) override {
        if (event.details->phase == "C") {
            for_each_series(event, [&](std::string_view name, double value) {
                add_value(name, value, event.start_ns);
            });
        } else if (is_profiler_marker(event.details->category, event.name)) {
            quantiles_.add(names_.id_of(event), length_of(event, survey_.raw));
        } else if (device_work_in(event.details->category)) {
            transfers_.add(names_.id_of(event), event.start_ns, event.end_ns);
        }
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        const NameId name = names_.id_of(span);
        if (add_length(name, span)) {
            slow_calls_.async_span(name, span, began_on);
        }
    }

    void finish() && {
        ranges_.go_to(nullptr);
        transfers_.go_to(nullptr);
        std::move(slow_calls_).finish();
        std::move(quantiles_).finish();
    }

private:
    /// The time since the event before is the innermost range's own.
    void pass_time_to(std::int64_t now_ns) {
        if (slow_calls_.calls().depth() > 0) {
            ranges_.add(slow_calls_.calls().name(), now_ns_, now_ns);
        }
        now_ns_ = now_ns;
    }

    /// Returns whether the name is important.
    bool add_length(NameId name, const Span& call) {
        const std::int64_t length_ns = length_of(call, survey_.raw);
        quantiles_.add(name, length_ns);
        Latency* const latency = name < latencies_.size() ? latencies_[name] : nullptr;
        if (latency != nullptr) {
            latency->add(call.start_ns, length_ns);
        }
        return latency != nullptr;
    }

    void add_value(std::string_view name, double value, std::int64_t at_ns) {
        if (const auto counter = counters_.find(name); counter != counters_.end()) {
            counter->second->columns[overview_.axis.column_at(at_ns)].add(
                {"", 1, value, value, value, at_ns});
        }
    }

    OverviewPlan& plan_;
    Overview& overview_;
    const Survey& survey_;
    PlainNames& names_;
    SlowCallCatcher slow_calls_;
    RowQuantiles quantiles_;
    std::vector<Latency*> latencies_;  ///< By name.
    // Of the present thread.
    LaneFiller ranges_;
    LaneFiller transfers_;
    std::int64_t now_ns_ = 0;
    bool repeats_host_ = false;
    std::map<std::string_view, CounterOverview*> counters_;
};

}  // namespace

Overview overview_of(const TraceSource& trace, Survey& survey) {
    OverviewPlan plan = plan_overview(survey);
    OverviewFiller filler{plan, survey};
    trace.visit(filler);
    std::move(filler).finish();
    Overview& overview = plan.overview;
    std::erase_if(overview.names, [](const NameOverview& name) { return name.timelines.empty(); });
    // A trace of slow calls may have only the totals of a counter.
    std::erase_if(overview.counters, [](const CounterOverview& counter) {
        return std::ranges::none_of(counter.columns, &CounterTotals::values);
    });
    return std::move(overview);
}

}  // namespace tare::detail
