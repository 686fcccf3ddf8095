#include "profiler/model/summarize.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profiler/model/counter_rows.hpp"
#include "profiler/model/device_rows.hpp"
#include "profiler/model/function_rows.hpp"
#include "profiler/model/function_summary.hpp"
#include "profiler/model/input_text.hpp"
#include "profiler/model/summary_rows.hpp"

namespace tare::detail {
namespace {

class Summarizer final : public TraceVisitor {
public:
    Summarizer(const SummaryOptions& options, bool quantiles, const TraceFacts& facts)
        : group_by_{options.group_by},
          quantiles_{quantiles},
          names_process_{facts.has_several_processes},
          corrects_{facts.calibration && !options.raw},
          rows_{options} {}
    Summarizer(const Summarizer&) = delete;
    Summarizer& operator=(const Summarizer&) = delete;

    [[nodiscard]] bool wants_inputs() const override { return group_by_ == GroupBy::shape; }

    void thread(const ThreadInfo& thread) override {
        lane_ = lane_of(thread);
        skips_ = thread.repeats_host || thread.has_totals;
        has_thread_time_ = false;
        title_ = thread_title(thread, names_process_);
    }

    void begin(const Span& range) override {
        if (!skips_) {
            const NameId name = rows_.name_of(range);
            RowTally* const parent = open_.empty() ? nullptr : open_.back().row;
            const Overcharges::Path caller = open_.empty() ? Overcharges::root : open_.back().path;
            Open& open = open_.emplace_back();
            // In a tree, no call lies inside another of its row.
            if (group_by_ == GroupBy::tree) {
                open.row = &rows_.row_for(name, 0, parent);
            } else {
                open.call = recursion_.begin(name);
            }
            if (corrects_) {
                const Overcharges::Group group = open.row != nullptr
                                                     ? rows_.group_of(*open.row)
                                                     : SummaryRows::group_of(name, lane_.detail);
                open.path = rows_.overcharges().path_for(caller, group, open.call.around != 0);
            }
        }
    }

    void end(const Span& range) override {
        if (skips_) {
            return;
        }
        Open& inside = open_.back();
        RowTally& row =
            inside.row != nullptr ? *inside.row : row_of(range, inside.call.name, lane_);
        const Inclusive whole = count(range, row, lane_, range.ended_early ? nullptr : &inside);
        row.add_to_total(inside.row != nullptr ? whole : recursion_.end(inside.call, &row, whole));
        // The children of a range that ended early are left to the range around it.
        const Inclusive& passed_up = range.ended_early ? inside.children : whole;
        if (open_.size() > 1) {
            Inclusive& siblings = open_.end()[-2].children;
            add_to(siblings.length_ns, passed_up.length_ns);
            add_to(siblings.overhead_ns, passed_up.overhead_ns);
            add_to(siblings.device_ns, std::max(whole.device_ns, inside.children.device_ns));
            siblings.variance += whole.variance;
            add_to(siblings.off_cpu_ns, passed_up.off_cpu_ns);
        } else if (!lane_.device) {
            if (!std::exchange(has_thread_time_, true)) {
                // Unsampled time does not count as time outside ranges.
                const SampledCalls sampled = range.details != nullptr
                                                 ? range.details->sampled.value_or(SampledCalls{})
                                                 : SampledCalls{};
                summary_.threads.push_back(
                    {title_, 0, -std::max<std::int64_t>(0, sampled.unsampled_ns)});
            }
            add_to(summary_.threads.back().in_ranges_ns, passed_up.length_ns);
        }
        open_.pop_back();
    }

    void mark(const Span& mark) override {
        if (mark.is_counter && !skips_) {
            counters_.add(mark, lane_.rank);
        } else if (mark.is_function_sample && !skips_ && open_.empty()) {
            outside_functions_.add(mark);
        }
    }

    void viewer_event(const Span& event) override {
        if (event.details->phase == "C") {
            counters_.add_each_series(event, lane_.rank);
        } else if (is_profiler_marker(event.details->category, event.name)) {
            count_alone(event, lane_);
        } else if (lane_.device) {
            devices_.add(event, lane_.rank, *lane_.device);
        }
    }

    /// An asynchronous span overlaps other work, so it has no self time.
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        if (!began_on.has_totals) {
            add_to(count_alone(span, lane_of(began_on)).edit_rare().asynchronous_ns,
                   span.end_ns - span.start_ns);
        }
    }

    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        const Lane lane = lane_of(thread);
        rows_.add(totals.paths, lane.detail);
        for (const CounterTotals& counter : totals.counters) {
            counters_.add(counter, lane.rank);
        }
        add_to(summary_.unrecorded_ns, totals.unrecorded_ns);
        summary_.unfinished_ranges += totals.unfinished_ranges;
        if (totals.in_ranges_ns > 0 && !lane.device) {
            summary_.threads.push_back({thread_title(thread, names_process_), totals.in_ranges_ns});
        }
    }

    Summary finish(const TraceFacts& facts) && {
        recursion_ = {};  // Makes room for the sorting.
        copy_facts(facts, summary_);
        summary_.devices = devices_.rows();
        std::move(rows_).move_into(summary_, facts, corrects_);
        summary_.counters = std::move(counters_).rows();
        summary_.outside_functions = outside_functions_.longest(SIZE_MAX);
        for (ThreadTime& thread : summary_.threads) {
            add_to(thread.outside_ns, summary_.duration_ns - summary_.paused_ns);
            take_from(thread.outside_ns, thread.in_ranges_ns);
            thread.outside_ns = std::max<std::int64_t>(0, thread.outside_ns);
        }
        std::ranges::stable_sort(summary_.threads, std::greater{}, &ThreadTime::in_ranges_ns);
        return std::move(summary_);
    }

private:
    /// What a summary needs of a thread.
    struct Lane {
        std::string rank;
        std::optional<int> device;
        NameId detail = 0;  ///< Of its rows, if they are by thread or by rank.
    };

    /// What has happened inside a range that is still open.
    struct Open {
        RowTally* row = nullptr;  ///< Only in a tree, where its children need it.
        Recursion::Call call;     ///< Only outside a tree.
        Overcharges::Path path = Overcharges::root;
        Inclusive children;
    };

    Lane lane_of(const ThreadInfo& thread) {
        Lane lane{rank_of(thread, names_process_), thread.device};
        if (group_by_ == GroupBy::thread) {
            lane.detail = rows_.id_of(thread_title(thread, names_process_));
        } else if (group_by_ == GroupBy::rank) {
            lane.detail = rows_.id_of(lane.rank);
        }
        return lane;
    }

    RowTally& row_of(const Span& span, NameId name, const Lane& lane) {
        const Details* const details = span.details.get();
        const bool has_shape = group_by_ == GroupBy::shape && details != nullptr && details->inputs;
        return rows_.row_for(
            name, has_shape ? rows_.id_of(shape_text(*details->inputs)) : lane.detail, nullptr);
    }

    /// Counts a span that is outside the thread's stack of ranges.
    RowTally& count_alone(const Span& span, const Lane& lane) {
        RowTally& row = row_of(span, rows_.name_of(span), lane);
        row.add_to_total(count(span, row, lane, nullptr));
        return row;
    }

    /// Updates every figure of `row` but its total, and returns the span's contribution to the
    /// total. If `inside` is null, the span has no self time.
    [[gnu::always_inline]] Inclusive count(const Span& span, RowTally& row, const Lane& lane,
                                           const Open* inside) {
        Inclusive whole{span.end_ns - span.start_ns, span.overhead_ns};
        std::int64_t self_ns = 0;
        std::int64_t self_overhead_ns = 0;
        if (inside != nullptr) {
            self_ns = std::max<std::int64_t>(0, whole.length_ns - inside->children.length_ns);
            self_overhead_ns =
                std::max<std::int64_t>(0, whole.overhead_ns - inside->children.overhead_ns);
        }
        std::uint64_t calls = 1;
        if (const Details* const details = span.details.get(); details != nullptr) [[unlikely]] {
            const std::int64_t unrecorded_ns = std::min(self_ns, details->unrecorded_ns);
            self_ns -= unrecorded_ns;
            add_to(summary_.unrecorded_ns, unrecorded_ns);
            count_details(span, row, lane, inside, whole);
            calls = details->sampled ? details->sampled->calls : 1;
        }
        const std::uint64_t earlier_calls = quantiles_ ? row.calls : 0;
        row.calls += calls;
        add_to(row.self_ns, self_ns);
        add_to(row.self_overhead_ns, self_overhead_ns);
        summary_.unfinished_ranges += span.unfinished ? 1U : 0U;
        row.measured.add(whole.length_ns, earlier_calls);
        if (corrects_) {
            row.corrected.add(span.corrected_ns(), earlier_calls);
            if (inside != nullptr) {
                rows_.overcharges().add_self(inside->path, self_ns, self_overhead_ns);
            }
        }
        return whole;
    }

    void count_details(const Span& span, RowTally& row, const Lane& lane, const Open* inside,
                       Inclusive& whole) {
        const Details& details = *span.details;
        if (lane.device) {
            devices_.add(span, lane.rank, *lane.device);
        }
        whole.transfer_ns = details.transfer_ns;
        whole.device_ns = count_device_time(details, row);
        if (inside == nullptr) {
            return;
        }
        whole.off_cpu_ns = span.off_cpu_ns();
        if (whole.off_cpu_ns > inside->children.off_cpu_ns) {
            add_to(row.edit_rare().off_cpu_ns, whole.off_cpu_ns - inside->children.off_cpu_ns);
        }
        // Children on other streams may outlast their parent.
        if (whole.device_ns > inside->children.device_ns) {
            add_to(row.edit_rare().device.self_ns, whole.device_ns - inside->children.device_ns);
        }
        if (const std::optional<SampledCalls>& sampled = details.sampled) {
            RareTally& rare = row.edit_rare();
            rare.is_sampled = true;
            rare.self_variance += sampled->self_variance;
            add_to(rare.off_cpu_ns, sampled->off_cpu_ns);
            add_to(rare.unsampled_ns, sampled->unsampled_ns);
            whole.variance = inside->children.variance + sampled->self_variance;
        }
    }

    std::int64_t count_device_time(const Details& details, RowTally& row) {
        if (!details.device) {
            return 0;
        }
        if (details.device->state != DeviceTime::State::timed) {
            ++(details.device->state == DeviceTime::State::captured
                   ? summary_.captured_device_ranges
                   : summary_.unresolved_device_ranges);
            return 0;
        }
        ++row.edit_rare().device.calls;
        return details.device->length_ns;
    }

    GroupBy group_by_;
    bool quantiles_;
    bool names_process_;
    bool corrects_;
    Recursion recursion_;
    SummaryRows rows_;
    CounterRows counters_;
    FunctionRows outside_functions_;
    Summary summary_;
    DeviceRows devices_;
    // Of the present thread.
    Lane lane_;
    bool skips_ = false;
    std::vector<Open> open_;
    std::string title_;
    bool has_thread_time_ = false;  ///< If so, it is the last of the summary's.
};

}  // namespace

void copy_facts(const TraceFacts& facts, Summary& summary) {
    summary.range_cost_ns = facts.range_cost_ns;
    summary.dropped_ranges = facts.losses.ranges;
    summary.dropped_marks = facts.losses.marks;
    summary.dropped_inputs = facts.losses.inputs;
    summary.ends_out_of_order = facts.losses.ends_out_of_order;
    summary.unmatched_ends = facts.unmatched_ends;
    summary.warnings = caveats_of(facts);
    summary.duration_ns = std::max<std::int64_t>(0, facts.duration_ns - facts.cut_from_ns);
    summary.sampling = facts.sampling;
    summary.skipped_events = facts.skipped_events;
    summary.overlapping_ranges = facts.overlapping_ranges;
    summary.has_off_cpu = facts.has_usage;
    summary.has_functions = facts.has_function_samples;
    summary.keeps_only_slow_calls = facts.kept_slow.has_value();
    for (const Pause& pause :
         common_pauses(facts.pauses, {{facts.cut_from_ns, facts.duration_ns}})) {
        summary.paused_ns += pause.to_ns - pause.from_ns;
    }
}

std::string thread_title(const ThreadInfo& thread, bool names_process) {
    const std::string number = fmt::format("{}#{}", thread.name.empty() ? "" : " ", thread.number);
    return fmt::format("{}{}{}", thread.name, thread.number != several_threads ? number : "",
                       names_process ? fmt::format(" of process {}", thread.process) : "");
}

std::string rank_of(const ThreadInfo& thread, bool names_process) {
    return thread.rank.empty() && names_process ? fmt::format("process {}", thread.process)
                                                : thread.rank;
}

Summary summarize_source(const TraceSource& source, const SummaryOptions& options, bool quantiles) {
    if (options.group_by == GroupBy::function) {
        return summarize_functions(source, options);
    }
    Summarizer summarizer{options, quantiles, source.facts()};
    const TraceFacts facts = source.visit(summarizer);
    return std::move(summarizer).finish(facts);
}

}  // namespace tare::detail

tare::Summary tare::summarize(const Trace& trace, const SummaryOptions& options) {
    return detail::summarize_source(detail::source_of(trace), options, true);
}
