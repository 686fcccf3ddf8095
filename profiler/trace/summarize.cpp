#include "profiler/trace/summarize.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "profiler/formats/plain_text.hpp"
#include "profiler/trace/input_text.hpp"

namespace tare::detail {
namespace {

struct Tally {
    Times times;
    std::vector<std::int64_t> lengths;

    void add(std::int64_t total, std::int64_t self, bool keep) {
        add_to(times.total_ns, total);
        add_to(times.self_ns, self);
        times.max_ns = std::max(times.max_ns, total);
        if (keep) {
            lengths.push_back(std::max<std::int64_t>(0, total));
        }
    }

    /// By nearest rank.
    std::int64_t percentile(std::size_t percent) {
        if (lengths.empty()) {
            return 0;
        }
        const auto at = lengths.begin() +
                        static_cast<std::ptrdiff_t>((lengths.size() * percent + 99) / 100 - 1);
        std::nth_element(lengths.begin(), at, lengths.end());
        return *at;
    }

    Times finish(std::uint64_t calls) {
        times.total_ns = std::max<std::int64_t>(0, times.total_ns);
        times.self_ns = std::max<std::int64_t>(0, times.self_ns);
        times.mean_ns = times.total_ns / static_cast<std::int64_t>(calls);
        times.p50_ns = percentile(50);
        times.p99_ns = percentile(99);
        lengths = {};
        return times;
    }
};

struct Group {
    SummaryRow row;
    Tally measured;
    Tally corrected;
    std::vector<Group*> children;
    std::int64_t key = 0;  ///< To sort by.
};

std::int64_t sort_key(const SummaryRow& row, SortBy by) {
    const Times& t = row.measured;
    return std::array{std::int64_t{0},    static_cast<std::int64_t>(row.calls),
                      t.total_ns,         t.self_ns,
                      t.mean_ns,          t.p50_ns,
                      t.p99_ns,           t.max_ns,
                      row.device.total_ns}
        .at(static_cast<std::size_t>(by));
}

class Summarizer final : public TraceVisitor {
public:
    Summarizer(const TraceSource& source, const SummaryOptions& options, bool quantiles,
               const TraceFacts& facts)
        : source_{source},
          options_{options},
          quantiles_{quantiles},
          names_process_{facts.has_several_processes},
          cost_{options.intervals ? facts.range_cost_ns : std::nullopt} {}
    Summarizer(const Summarizer&) = delete;
    Summarizer& operator=(const Summarizer&) = delete;

    void thread(const ThreadInfo& thread) override {
        close_until(0);
        thread_ =
            fmt::format("{}{}#{}", thread.name, thread.name.empty() ? "" : " ", thread.number);
        thread_ += names_process_ ? fmt::format(" of process {}", thread.process) : "";
        rank_ = thread.rank.empty() && names_process_ ? fmt::format("process {}", thread.process)
                                                      : thread.rank;
        device_ = thread.device;
        skips_ = thread.repeats_host;
    }

    void span(const Span& span) override {
        if (!span.is_mark && !skips_) {
            close_until(span.depth);
            open_.push_back(call_of(span));
        }
    }

    /// It overlaps other work, so none of its time is its own.
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        thread(began_on);
        count(call_of(span), 0, 0);
    }

    void finish(Summary& summary) {
        close_until(0);
        summary.total.name = "Total";
        summary.unfinished_ranges = unfinished_;
        summary.unresolved_device_ranges = unresolved_;
        summary.captured_device_ranges = captured_;
        for (const auto& [rank, devices] : kernels_) {
            for (const auto& [device, kernels] : devices) {
                summary.devices.push_back({rank, device, kernels.calls, kernels.total_ns});
            }
        }
        Times corrected;
        for (Group& group : groups_) {
            group.row.measured = group.measured.finish(group.row.calls);
            summary.total.calls += group.row.calls;
            add_to(summary.total.measured.self_ns, group.row.measured.self_ns);
            summary.total.device.calls += group.row.device.calls;
            add_to(summary.total.device.self_ns, group.row.device.self_ns);
            if (cost_) {
                group.row.corrected = group.corrected.finish(group.row.calls);
            }
        }
        summary.total.measured.total_ns = summary.total.measured.self_ns;
        summary.total.device.total_ns = summary.total.device.self_ns;
        if (cost_) {
            corrected.total_ns = corrected.self_ns = std::max<std::int64_t>(
                0, summary.total.measured.self_ns - cost_of(summary.total.calls));
            summary.total.corrected = corrected;
        }
        list_rows(summary.rows);
    }

private:
    struct Open {
        Group* group;
        std::int64_t length;
        std::int64_t in_children = 0;
        std::uint64_t children = 0;
        std::uint64_t descendants = 0;
        std::int64_t on_device = -1;  ///< Negative if it was not timed there.
        std::int64_t children_on_device = 0;
    };

    Open call_of(const Span& span) {
        Open call{&group_of(span), span.end_ns - span.start_ns};
        if (!span.has_extras()) {
            return call;
        }
        const Extras extras = source_.extras(span);
        if (device_ && extras.category == kernel_category) {
            DeviceTimes& kernels = kernels_[rank_][*device_];
            ++kernels.calls;
            add_to(kernels.total_ns, call.length);
        }
        if (const auto& time = extras.device; time && time->state == DeviceTime::State::timed) {
            call.on_device = time->length_ns;
        } else if (time) {
            ++(time->state == DeviceTime::State::captured ? captured_ : unresolved_);
        }
        return call;
    }

    Group& group_of(const Span& span) {
        unfinished_ += span.unfinished ? 1U : 0U;
        auto [known, is_new_name] = names_.try_emplace(span.name);
        if (is_new_name) {
            known->second = &*texts_.insert(demangled(span.name)).first;
        }
        const std::string* detail = nullptr;
        if (options_.group_by == GroupBy::thread) {
            detail = &*texts_.insert(thread_).first;
        } else if (options_.group_by == GroupBy::rank) {
            detail = &*texts_.insert(rank_).first;
        } else if (options_.group_by == GroupBy::shape && span.inputs != nullptr) {
            detail = &*texts_.insert(shape_text(source_.inputs(span))).first;
        }
        Group& parent =
            options_.group_by == GroupBy::tree && !open_.empty() ? *open_.back().group : root_;
        Group*& group = by_key_[{known->second, detail, &parent}];
        if (group == nullptr) {
            group = parent.children.emplace_back(&groups_.emplace_back());
            group->row.name = *known->second;
            group->row.depth = &parent == &root_ ? 0 : open_.size();
            if (detail != nullptr) {
                group->row.*detail_of(options_.group_by) = *detail;
            }
        }
        return *group;
    }

    [[nodiscard]] std::int64_t cost_of(std::uint64_t ranges) const {
        return std::llround(std::min(1e18, cost_.value_or(0) * static_cast<double>(ranges)));
    }

    void count(const Open& call, std::int64_t self, std::int64_t device_self) {
        Group& group = *call.group;
        if (call.on_device >= 0) {
            ++group.row.device.calls;
            add_to(group.row.device.total_ns, call.on_device);
            // Children on other streams may outlast their parent.
            add_to(group.row.device.self_ns, std::max<std::int64_t>(0, device_self));
        }
        ++group.row.calls;
        group.measured.add(call.length, self, quantiles_);
        if (cost_) {
            // Part of a range's cost falls inside it and the rest in its parent. How it divides is
            // not known, so each is charged all of it.
            group.corrected.add(call.length - cost_of(1 + call.descendants),
                                self - cost_of(1 + call.children), quantiles_);
        }
    }

    void close_until(std::size_t depth) {
        while (open_.size() > depth) {
            const Open call = open_.back();
            open_.pop_back();
            count(call, call.length - call.in_children,
                  std::max<std::int64_t>(0, call.on_device) - call.children_on_device);
            if (!open_.empty()) {
                open_.back().in_children += call.length;
                open_.back().children += 1;
                open_.back().descendants += 1 + call.descendants;
                add_to(open_.back().children_on_device,
                       std::max(call.on_device, call.children_on_device));
            }
        }
    }

    /// By rank, all of a name's rows take the key of its first, and so stay together.
    void set_keys() {
        std::unordered_map<std::string_view, std::int64_t> largest;
        for (Group& group : groups_) {
            group.key = sort_key(group.row, options_.sort_by);
            largest[group.row.name] = std::max(largest[group.row.name], group.key);
        }
        for (Group& group : groups_) {
            group.key = options_.group_by == GroupBy::rank ? largest[group.row.name] : group.key;
        }
    }

    /// Depth first, without recursion: a tree may be ten thousand deep.
    void list_rows(std::vector<SummaryRow>& rows) {
        set_keys();
        const auto comes_later = [detail = detail_of(options_.group_by)](const Group* a,
                                                                         const Group* b) {
            const auto order = std::tie(b->key, a->row.name) <=> std::tie(a->key, b->row.name);
            return std::is_eq(order) ? NaturalOrder{}(b->row.*detail, a->row.*detail)
                                     : std::is_gt(order);
        };
        for (std::vector pending{&root_}; !pending.empty();) {
            Group& group = *pending.back();
            pending.pop_back();
            std::ranges::sort(group.children, comes_later);
            pending.insert(pending.end(), group.children.begin(), group.children.end());
            if (&group != &root_) {
                rows.push_back(std::move(group.row));
            }
        }
    }

    const TraceSource& source_;
    SummaryOptions options_;
    bool quantiles_;
    bool names_process_;
    std::optional<double> cost_;
    // Of the present thread.
    std::string thread_;
    std::string rank_;
    std::optional<int> device_;
    bool skips_ = false;
    std::vector<Open> open_;
    std::uint64_t unfinished_ = 0;
    std::uint64_t unresolved_ = 0;
    std::uint64_t captured_ = 0;
    std::map<std::string, std::map<int, DeviceTimes>, NaturalOrder> kernels_;
    std::unordered_set<std::string> texts_;  ///< One copy of each, so that keys are addresses.
    std::unordered_map<std::string_view, const std::string*> names_;
    std::map<std::tuple<const std::string*, const std::string*, const Group*>, Group*> by_key_;
    std::deque<Group> groups_;
    Group root_;
};

}  // namespace

std::string demangled(std::string_view name) {
    constexpr std::size_t longest = 4096;  // The demangler's stack grows with its input.
    std::string text{name};
    const bool is_type = name.size() > 2 && name[0] == 'N' && name[1] >= '1' && name[1] <= '9' &&
                         name.ends_with('E');
    if ((name.starts_with("_Z") || is_type) && name.size() <= longest &&
        name.find('\0') == std::string_view::npos) {
        if (char* const plain = abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr)) {
            text = plain;
            std::free(plain);
        }
    }
    return text;
}

Summary summarize_source(const TraceSource& source, const SummaryOptions& options, bool quantiles) {
    const TraceFacts facts = source.facts();
    Summary summary;
    summary.range_cost_ns = facts.range_cost_ns;
    summary.dropped_ranges = facts.losses.ranges;
    summary.dropped_marks = facts.losses.marks;
    summary.dropped_inputs = facts.losses.inputs;
    summary.unmatched_ends = facts.unmatched_ends;
    summary.skipped_events = facts.skipped_events;
    summary.overlapping_ranges = facts.overlapping_ranges;
    Summarizer summarizer{source, options, quantiles, facts};
    source.visit(summarizer);
    summarizer.finish(summary);
    return summary;
}

}  // namespace tare::detail

tare::Summary tare::summarize(const Trace& trace, const SummaryOptions& options) {
    return detail::summarize_source(detail::source_of(trace), options, true);
}
