#include "profiler/analysis/slowest.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/analysis/call_describer.hpp"
#include "profiler/analysis/meanwhile.hpp"
#include "profiler/analysis/nearest_names.hpp"
#include "profiler/model/input_text.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::detail {
namespace {

class SlowCallFinder final : public TraceVisitor {
public:
    SlowCallFinder(const SlowestOptions& options, const TraceFacts& facts)
        : options_{options},
          wanted_{demangled(options.name)},
          names_process_{facts.has_several_processes},
          calls_{names_, facts, options.raw} {}

    std::size_t threads = 0;

    [[nodiscard]] bool wants_inputs() const override { return options_.group_by == GroupBy::shape; }

    void thread(const ThreadInfo& thread) override {
        thread_ = thread;
        ++threads;
    }

    void begin(const Span& range) override {
        if (thread_.repeats_host) {
            return;
        }
        const NameId name = name_of(range);
        if (options_.group_by == GroupBy::tree) {
            open_paths_.push_back(
                paths_.try_emplace({open_paths_.back(), name}, paths_.size() + 1).first->second);
        }
        calls_.begin(name, name == wanted_id_);
    }

    void mark(const Span& mark) override { calls_.mark(mark); }

    void end(const Span& range) override {
        if (thread_.repeats_host) {
            return;
        }
        if (calls_.is_watched()) {
            consider(range, thread_, !range.ended_early);
        }
        calls_.end(range);
        if (options_.group_by == GroupBy::tree) {
            open_paths_.pop_back();
        }
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        if (name_of(span) == wanted_id_) {
            consider(span, began_on, false);
        }
    }

    void call_totals(const CallTotals& totals, const ThreadInfo& /*thread*/) override {
        for (const PathTotals& path : totals.paths) {
            Span call;
            call.name = path.name;
            if (const NameId name = name_of(call); name == wanted_id_) {
                result_.call_count += static_cast<std::uint64_t>(path.calls);
                add_to(result_.total_ns, path.total_ns - (options_.raw ? 0 : path.overhead_ns));
                longest_in_totals_ns_ = std::max(longest_in_totals_ns_, path.max_ns);
            }
        }
    }

    Slowest finish(TraceFacts facts) && {
        if (groups_.empty()) {
            throw std::runtime_error{why_none(facts)};
        }
        for (auto& [group, calls] : groups_) {
            std::ranges::move(calls, std::back_inserter(result_.calls));
        }
        std::ranges::sort(result_.calls, IsSlower{options_.sort_by});
        if (options_.limit > 0 && result_.calls.size() > options_.limit) {
            result_.calls.resize(options_.limit);
        }
        result_.total_ns = std::max<std::int64_t>(0, result_.total_ns);
        result_.facts = std::move(facts);
        return std::move(result_);
    }

private:
    /// Ties go to the earlier call.
    struct IsSlower {
        SlowestBy by;

        [[nodiscard]] std::int64_t time_of(const SlowCall& call) const {
            if (by == SlowestBy::device) {
                return call.device_ns.value_or(-1);
            }
            return by == SlowestBy::self ? call.self_ns : call.duration_ns;
        }
        bool operator()(const SlowCall& a, const SlowCall& b) const {
            return time_of(a) != time_of(b) ? time_of(a) > time_of(b) : a.start_ns < b.start_ns;
        }
    };

    NameId name_of(const Span& span) {
        const std::size_t known = names_.size();
        const NameId name = names_.id_of(span);
        if (name > known && names_[name] == wanted_) {
            wanted_id_ = name;
        }
        return name;
    }

    [[nodiscard]] std::string shape_of(const Span& span) const {
        const Details* const details = span.details.get();
        return wants_inputs() && details != nullptr && details->inputs
                   ? shape_text(*details->inputs)
                   : "";
    }

    /// A heap, with the quickest call on top.
    std::vector<SlowCall>& group_of(const Span& span, const ThreadInfo& thread, bool is_innermost) {
        switch (options_.group_by) {
            case GroupBy::name:
            case GroupBy::function:
                break;
            case GroupBy::shape:
                return groups_[shape_of(span)];
            case GroupBy::thread:
                return groups_[thread_title(thread, names_process_)];
            case GroupBy::tree:
                return groups_[std::to_string(is_innermost ? open_paths_.back() : 0)];
            case GroupBy::rank:
                return groups_[rank_of(thread, names_process_)];
        }
        return groups_.empty() ? groups_[""] : groups_.begin()->second;
    }

    /// See CallDescriber for `is_innermost`.
    void consider(const Span& span, const ThreadInfo& thread, bool is_innermost) {
        const Details* const details = span.details.get();
        if (details != nullptr && details->sampled) {
            is_sampled_ = true;
            return;
        }
        calls_.set_times(candidate_, span, is_innermost);
        if (!thread.has_totals) {
            ++result_.call_count;
            add_to(result_.total_ns, length_of(span, options_.raw));
        }

        const IsSlower is_slower{options_.sort_by};
        std::vector<SlowCall>& kept = group_of(span, thread, is_innermost);
        if (!kept.empty() &&
            kept.size() == (options_.group_by == GroupBy::name ? options_.limit : 1)) {
            if (!is_slower(candidate_, kept.front())) {
                return;
            }
            std::ranges::pop_heap(kept, is_slower);
            kept.pop_back();
        }
        calls_.describe(kept.emplace_back(candidate_), span, is_innermost, thread);
        kept.back().shape = shape_of(span);
        std::ranges::push_heap(kept, is_slower);
    }

    [[nodiscard]] std::string why_none(const TraceFacts& facts) const {
        if (result_.call_count > 0 && facts.kept_slow) {
            return fmt::format(
                R"(none of the {} calls of "{}" was kept, and the longest took {} ns. The trace has )"
                R"(only the calls of "{}" that took {} ns or more, and what is inside them.)",
                result_.call_count, options_.name, longest_in_totals_ns_, facts.kept_slow->name,
                facts.kept_slow->least_ns);
        }
        if (is_sampled_) {
            return "a sampled profile has no single calls. Record it again without "
                   "TARE_MODE=sample.";
        }
        if (names_.size() == 0) {
            return "the trace holds no range.";
        }
        return fmt::format(R"(no range is named "{}". The nearest: "{}".)", options_.name,
                           fmt::join(nearest_names(wanted_, names_), R"(", ")"));
    }

    const SlowestOptions& options_;
    std::string wanted_;
    NameId wanted_id_ = 0;
    bool names_process_;
    bool is_sampled_ = false;
    std::int64_t longest_in_totals_ns_ = 0;
    PlainNames names_;
    /// By the number of the parent's path, and the name.
    std::map<std::pair<std::size_t, NameId>, std::size_t> paths_;
    std::map<std::string, std::vector<SlowCall>> groups_;
    /// Only its times are set, since they suffice to reject most calls.
    SlowCall candidate_;
    Slowest result_;
    // Of the present thread.
    ThreadInfo thread_;
    CallDescriber calls_;
    /// The numbers of the open calls' places in the call tree, if that groups the calls.
    std::vector<std::size_t> open_paths_{0};
};

}  // namespace

Slowest find_slowest(const TraceSource& trace, const SlowestOptions& options) {
    SlowCallFinder finder{options, trace.facts()};
    TraceFacts facts = trace.visit(finder);
    const bool has_other_threads = finder.threads > 1;
    Slowest slowest = std::move(finder).finish(std::move(facts));
    if (has_other_threads) {
        add_other_threads(trace, slowest.calls);
    }
    return slowest;
}

}  // namespace tare::detail
