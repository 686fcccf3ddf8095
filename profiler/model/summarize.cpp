#include "profiler/model/summarize.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "profiler/model/counter_rows.hpp"
#include "profiler/model/device_rows.hpp"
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
          is_sampled_{facts.sampling.has_value()},
          cost_{options.intervals && !is_sampled_ ? facts.range_cost_ns : std::nullopt},
          rows_{options} {}
    Summarizer(const Summarizer&) = delete;
    Summarizer& operator=(const Summarizer&) = delete;

    [[nodiscard]] bool wants_inputs() const override { return group_by_ == GroupBy::shape; }

    void thread(const ThreadInfo& thread) override {
        lane_ = lane_of(thread);
        skips_ = thread.repeats_host;
    }

    void begin(const Span& range) override {
        if (!skips_) {
            RowTally* const parent = open_.empty() ? nullptr : open_.back().row;
            open_.emplace_back().row =
                group_by_ == GroupBy::tree ? &rows_.row_for(range, 0, parent) : nullptr;
            if (is_sampled_) [[unlikely]] {
                ++open_levels_of(range, open_.back());
            }
        }
    }

    void end(const Span& range) override {
        if (skips_) {
            return;
        }
        Open& inside = open_.back();
        const bool is_counted = is_sampled_ && count_sampled(range, inside);
        const std::int64_t on_device =
            is_counted ? 0 : count(range, lane_, inside, !range.ended_early);
        if (open_.size() > 1) {
            // The children of a range that ended early are left to the range around it.
            Open& parent = open_.end()[-2];
            add_to(parent.in_children,
                   range.ended_early ? inside.in_children : range.end_ns - range.start_ns);
            parent.variance += inside.variance;
            parent.children += 1;
            parent.descendants += 1 + inside.descendants;
            add_to(parent.children_on_device, std::max(on_device, inside.children_on_device));
        }
        open_.pop_back();
    }

    void mark(const Span& mark) override {
        if (mark.is_counter) {
            counters_.add(mark, lane_.rank);
        }
    }

    void viewer_event(const Span& event) override {
        if (event.details->phase == "C") {
            counters_.add_each_series(event, lane_.rank);
        } else if (is_profiler_marker(event.details->category, event.name)) {
            count(event, lane_, {}, false);
        } else if (lane_.device) {
            devices_.add(event, lane_.rank, *lane_.device);
        }
    }

    /// It overlaps other work, so none of its time is its own.
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        count(span, lane_of(began_on), {}, false);
    }

    Summary finish(const TraceFacts& facts) && {
        copy_facts(facts, summary_);
        summary_.devices = devices_.rows();
        std::move(rows_).move_into(summary_, facts.call_sites);
        summary_.counters = std::move(counters_).rows();
        if (cost_) {
            Times& corrected = summary_.total.corrected.emplace();
            corrected.total_ns = corrected.self_ns = std::max<std::int64_t>(
                0, summary_.total.measured.self_ns - cost_of(summary_.total.calls));
        }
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
        std::int64_t in_children = 0;
        std::uint64_t children = 0;
        std::uint64_t descendants = 0;
        std::int64_t children_on_device = 0;
        double variance = 0;  ///< Of all its sampled time.
    };

    /// How many open ranges count towards the same row.
    std::uint32_t& open_levels_of(const Span& range, const Open& open) {
        return open_levels_[{open.row, open.row != nullptr ? "" : range.name}];
    }

    Lane lane_of(const ThreadInfo& thread) {
        Lane lane{rank_of(thread, names_process_), thread.device};
        if (group_by_ == GroupBy::thread) {
            lane.detail = rows_.id_of(thread_title(thread, names_process_));
        } else if (group_by_ == GroupBy::rank) {
            lane.detail = rows_.id_of(lane.rank);
        }
        return lane;
    }

    [[nodiscard]] std::int64_t cost_of(std::uint64_t ranges) const {
        return std::llround(std::min(1e18, cost_.value_or(0) * static_cast<double>(ranges)));
    }

    /// Returns false if the range was traced.
    bool count_sampled(const Span& range, Open& inside) {
        const std::uint32_t levels = open_levels_of(range, inside)--;
        if (range.details == nullptr || !range.details->sampled) {
            return false;
        }
        const SampledCalls& sampled = *range.details->sampled;
        RowTally& row =
            inside.row != nullptr ? *inside.row : rows_.row_for(range, lane_.detail, nullptr);
        const std::int64_t length = range.end_ns - range.start_ns;
        row.calls += sampled.calls;
        row.measured.add(length, std::max<std::int64_t>(0, length - inside.in_children), false);
        if (row.variances == nullptr) {
            row.variances = std::make_unique<Variances>();
        }
        inside.variance += sampled.self_variance;
        row.variances->self += sampled.self_variance;
        // A recursive name's total counts a sample once for each of n levels. The first n odd
        // numbers add up to the square of that.
        row.variances->total += (2.0 * levels - 1) * inside.variance;
        return true;
    }

    /// Returns the span's time on a device, or 0.
    std::int64_t count(const Span& span, const Lane& lane, const Open& inside, bool has_self_time) {
        const Details* const details = span.details.get();
        const bool has_shape = group_by_ == GroupBy::shape && details != nullptr && details->inputs;
        RowTally& row =
            inside.row != nullptr
                ? *inside.row
                : rows_.row_for(span,
                                has_shape ? rows_.id_of(shape_text(*details->inputs)) : lane.detail,
                                nullptr);
        const std::int64_t length = span.end_ns - span.start_ns;
        std::int64_t self =
            has_self_time ? std::max<std::int64_t>(0, length - inside.in_children) : 0;
        std::int64_t on_device = 0;
        if (details != nullptr) {
            const std::int64_t unrecorded = std::min(self, details->unrecorded_ns);
            self -= unrecorded;
            add_to(summary_.unrecorded_ns, unrecorded);
            if (lane.device) {
                devices_.add(span, lane.rank, *lane.device);
            }
            add_to(row.transfer_ns, details->transfer_ns);
            on_device = count_device_time(*details, row);
            // Children on other streams may outlast their parent.
            add_to(row.device.self_ns,
                   has_self_time ? std::max<std::int64_t>(0, on_device - inside.children_on_device)
                                 : 0);
        }
        ++row.calls;
        summary_.unfinished_ranges += span.unfinished ? 1U : 0U;
        row.measured.add(length, self, quantiles_);
        if (cost_) {
            if (row.corrected == nullptr) {
                row.corrected = std::make_unique<Tally>();
            }
            // Part of a range's cost falls inside it and the rest in its parent. How it divides is
            // not known, so each is charged all of it.
            row.corrected->add(length - cost_of(1 + inside.descendants),
                               self - cost_of(1 + inside.children), quantiles_);
        }
        return on_device;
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
        ++row.device.calls;
        add_to(row.device.total_ns, details.device->length_ns);
        return details.device->length_ns;
    }

    GroupBy group_by_;
    bool quantiles_;
    bool names_process_;
    bool is_sampled_;
    std::optional<double> cost_;
    SummaryRows rows_;
    CounterRows counters_;
    Summary summary_;
    DeviceRows devices_;
    // Of the present thread.
    Lane lane_;
    bool skips_ = false;
    std::vector<Open> open_;
    std::map<std::pair<const RowTally*, std::string_view>, std::uint32_t>
        open_levels_;  ///< If it is sampled.
};

}  // namespace

void copy_facts(const TraceFacts& facts, Summary& summary) {
    summary.range_cost_ns = facts.range_cost_ns;
    summary.dropped_ranges = facts.losses.ranges;
    summary.dropped_marks = facts.losses.marks;
    summary.dropped_inputs = facts.losses.inputs;
    summary.ends_out_of_order = facts.losses.ends_out_of_order;
    summary.unmatched_ends = facts.unmatched_ends;
    summary.warnings = facts.warnings;
    summary.sampling = facts.sampling;
    summary.skipped_events = facts.skipped_events;
    summary.overlapping_ranges = facts.overlapping_ranges;
}

std::string thread_title(const ThreadInfo& thread, bool names_process) {
    return fmt::format("{}{}#{}{}", thread.name, thread.name.empty() ? "" : " ", thread.number,
                       names_process ? fmt::format(" of process {}", thread.process) : "");
}

std::string rank_of(const ThreadInfo& thread, bool names_process) {
    return thread.rank.empty() && names_process ? fmt::format("process {}", thread.process)
                                                : thread.rank;
}

Summary summarize_source(const TraceSource& source, const SummaryOptions& options, bool quantiles) {
    Summarizer summarizer{options, quantiles, source.facts()};
    const TraceFacts facts = source.visit(summarizer);
    return std::move(summarizer).finish(facts);
}

}  // namespace tare::detail

tare::Summary tare::summarize(const Trace& trace, const SummaryOptions& options) {
    return detail::summarize_source(detail::source_of(trace), options, true);
}
