#include "profiler/analysis/slowest.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/analysis/child_tallies.hpp"
#include "profiler/analysis/meanwhile.hpp"
#include "profiler/analysis/nearest_names.hpp"
#include "profiler/model/function_rows.hpp"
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
          has_usage_{facts.has_usage} {}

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
        std::size_t path = 0;
        if (options_.group_by == GroupBy::tree) {
            path =
                paths_.try_emplace({open_.empty() ? 0 : open_.back().path, name}, paths_.size() + 1)
                    .first->second;
        }
        open_.push_back({name, path, children_.size(), samples_.size()});
        open_wanted_ += name == wanted_id_ ? 1U : 0U;
    }

    void mark(const Span& mark) override {
        if (mark.is_function_sample && open_wanted_ > 0) {
            samples_.push_back(mark);
        }
    }

    void end(const Span& range) override {
        if (thread_.repeats_host) {
            return;
        }
        const Open call = open_.back();
        open_.pop_back();
        const std::int64_t length_ns = length_of(range);
        if (call.name == wanted_id_) {
            consider(range, thread_, range.ended_early ? nullptr : &call);
            children_.forget_from(call.first_child);
            if (--open_wanted_ == 0) {
                samples_.clear();
            }
        }
        if (!open_.empty()) {
            Open& parent = open_.back();
            add_to(parent.in_children_ns, range.ended_early ? call.in_children_ns : length_ns);
            parent.descendants += 1 + call.descendants;
            if (parent.name == wanted_id_) {
                children_.add(parent.first_child, call.name, length_ns);
            }
        }
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        if (name_of(span) == wanted_id_) {
            consider(span, began_on, nullptr);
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
    struct Open {
        NameId name;
        std::size_t path;  ///< The number of its place in the call tree, if that groups the calls.
        std::size_t first_child;
        std::size_t first_sample;
        std::int64_t in_children_ns = 0;
        std::uint64_t descendants = 0;
    };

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

    /// It may be below zero.
    [[nodiscard]] std::int64_t length_of(const Span& span) const {
        return options_.raw ? span.end_ns - span.start_ns : span.corrected_ns();
    }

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
    std::vector<SlowCall>& group_of(const Span& span, const ThreadInfo& thread, const Open* call) {
        switch (options_.group_by) {
            case GroupBy::name:
            case GroupBy::function:
                break;
            case GroupBy::shape:
                return groups_[shape_of(span)];
            case GroupBy::thread:
                return groups_[thread_title(thread, names_process_)];
            case GroupBy::tree:
                return groups_[std::to_string(call != nullptr ? call->path : 0)];
            case GroupBy::rank:
                return groups_[rank_of(thread, names_process_)];
        }
        return groups_.empty() ? groups_[""] : groups_.begin()->second;
    }

    /// `call` is null for an asynchronous span, which has no self time, parents or children.
    void consider(const Span& span, const ThreadInfo& thread, const Open* call) {
        const Details* const details = span.details.get();
        if (details != nullptr && details->sampled) {
            is_sampled_ = true;
            return;
        }
        candidate_.start_ns = span.start_ns;
        candidate_.duration_ns = std::max<std::int64_t>(0, length_of(span));
        candidate_.measured_ns = span.end_ns - span.start_ns;
        const std::int64_t outside_children_ns =
            call != nullptr
                ? std::max<std::int64_t>(
                      0, candidate_.duration_ns - std::max<std::int64_t>(0, call->in_children_ns))
                : 0;
        candidate_.self_ns = std::max<std::int64_t>(
            0, outside_children_ns - (details != nullptr ? details->unrecorded_ns : 0));
        candidate_.device_ns.reset();
        if (details != nullptr && details->device &&
            details->device->state == DeviceTime::State::timed) {
            candidate_.device_ns = details->device->length_ns;
        }
        if (!thread.has_totals) {
            ++result_.call_count;
            add_to(result_.total_ns, length_of(span));
        }

        const IsSlower is_slower{options_.sort_by};
        std::vector<SlowCall>& kept = group_of(span, thread, call);
        if (!kept.empty() &&
            kept.size() == (options_.group_by == GroupBy::name ? options_.limit : 1)) {
            if (!is_slower(candidate_, kept.front())) {
                return;
            }
            std::ranges::pop_heap(kept, is_slower);
            kept.pop_back();
        }
        describe(kept.emplace_back(candidate_), span, thread, call);
        std::ranges::push_heap(kept, is_slower);
    }

    void describe(SlowCall& slow, const Span& span, const ThreadInfo& thread,
                  const Open* call) const {
        slow.unfinished = span.unfinished;
        slow.thread = thread_title(thread, names_process_);
        slow.rank = rank_of(thread, names_process_);
        slow.shape = shape_of(span);
        slow.id = span.details != nullptr ? span.details->id : "";
        slow.process = thread.process;
        slow.thread_number = thread.number;
        if (call != nullptr) {
            // No reading covers the time since an unfinished call's last event.
            if ((span.usage() != nullptr || has_usage_) && !span.unfinished) {
                slow.usage = span.usage() != nullptr ? *span.usage() : ThreadUsage{};
            }
            FunctionRows functions;
            for (const Span& sample : std::span{samples_}.subspan(call->first_sample)) {
                functions.add(sample);
            }
            slow.functions = functions.longest(SlowCall::most_functions);
            slow.descendants = call->descendants;
            slow.depth = open_.size();
            for (const Open& parent :
                 std::span{open_}.last(std::min(slow.depth, SlowCall::most_parents))) {
                slow.parents.emplace_back(names_[parent.name]);
            }
            slow.children = children_.longest(call->first_child, names_);
        }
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
    bool has_usage_;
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
    std::vector<Open> open_;
    ChildTallies children_;
    std::size_t open_wanted_ = 0;  ///< How many of the open calls have the name.
    std::vector<Span> samples_;    ///< The function samples inside those.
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
