#include "profiler/trace/merge.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/formats/plain_text.hpp"
#include "profiler/trace/loaded_trace.hpp"

namespace tare::detail {
namespace {

/// A start before 1973 is a time since boot, or since the trace began.
constexpr std::uint64_t earliest_wall_time_ns = 100'000'000'000'000'000;

struct Part final : TraceVisitor {
    const NamedTrace* named;
    TraceFacts facts;
    std::set<std::string, NaturalOrder> ranks;

    explicit Part(const NamedTrace& part) : named{&part}, facts{source_of(part.trace).facts()} {
        source_of(part.trace).visit(*this);
    }
    void thread(const ThreadInfo& thread) override { ranks.insert(thread.rank); }
    void span(const Span& /*span*/) override {}
    void async_span(const Span& /*span*/, const ThreadInfo& /*thread*/) override {}

    [[nodiscard]] std::string first_rank() const { return ranks.empty() ? "" : *ranks.begin(); }
    [[nodiscard]] bool has_wall_time() const {
        return facts.start_unix_ns >= earliest_wall_time_ns;
    }
};

/// Copies the parts into one trace.
class Copier final : public TraceVisitor {
public:
    Copier(LoadedTrace& merged, const std::vector<Part>& parts) : merged_{merged} {
        for (const Part& part : parts) {
            for (const std::string& rank : part.ranks) {
                ++holders_[rank];
            }
        }
    }
    Copier(const Copier&) = delete;
    Copier& operator=(const Copier&) = delete;

    void copy(const NamedTrace& part, std::int64_t offset_ns) {
        part_ = &part;
        offset_ns_ = offset_ns;
        processes_.clear();
        tracks_.clear();
        arrows_.clear();
        source_of(part.trace).visit(*this);
    }

    void thread(const ThreadInfo& thread) override {
        const auto [track, is_new] =
            tracks_.try_emplace({thread.process, thread.number}, merged_.tracks.size());
        track_ = track->second;
        if (!is_new) {
            return;
        }
        ThreadInfo info = thread;
        std::uint32_t& process = processes_[thread.process];
        info.process = process != 0 ? process : process = ++processes_given_;
        if (thread.rank.empty()) {
            info.rank = part_->name;
        } else if (holders_[thread.rank] > 1) {
            info.rank = fmt::format("{} ({})", rank_title(thread.rank), part_->name);
        }
        info.process_name = rank_title(info.rank);
        const std::string& own = thread.process_name;
        if (own.starts_with(info.process_name + ": ")) {
            info.process_name = own;
        } else if (!own.empty() && own != rank_title(thread.rank) && own != info.process_name) {
            info.process_name.append(": ").append(own);
        }
        merged_.tracks.push_back({std::move(info)});
    }

    void span(const Span& span) override { merged_.tracks[track_].spans.push_back(copy_of(span)); }

    void flow(const Flow& flow) override {
        Flow& copy = merged_.tracks[track_].flows.emplace_back(flow);
        copy.category = merged_.keep(std::string{flow.category});
        copy.name = merged_.keep(std::string{flow.name});
        copy.at_ns += offset_ns_;
        std::uint64_t& id = arrows_[flow.id];
        copy.id = id != 0 ? id : id = ++arrows_given_;
    }

    void async_span(const Span& span, const ThreadInfo& began_on) override {
        thread(began_on);
        merged_.async_spans.emplace_back(copy_of(span), track_);
    }

private:
    Span copy_of(const Span& span) {
        const TraceSource& source = source_of(part_->trace);
        Span copy = span;
        copy.name = merged_.keep(std::string{span.name});
        copy.start_ns += offset_ns_;
        copy.end_ns += offset_ns_;
        if (span.inputs != nullptr) {
            copy.inputs = &merged_.input_lists.emplace_back(source.inputs(span));
        }
        if (span.has_extras()) {
            Extras& extras = merged_.all_extras.emplace_back(source.extras(span));
            extras.category = merged_.keep(std::string{extras.category});
            if (extras.kernel) {
                extras.kernel->tag = merged_.keep(std::string{extras.kernel->tag});
            }
            copy.note = &extras;
            copy.device = nullptr;
        }
        return copy;
    }

    LoadedTrace& merged_;
    std::map<std::string, int> holders_;  ///< How many parts have each rank.
    std::uint32_t processes_given_ = 0;
    std::uint64_t arrows_given_ = 0;
    // Of the present part.
    const NamedTrace* part_ = nullptr;
    std::int64_t offset_ns_ = 0;
    std::map<std::uint32_t, std::uint32_t> processes_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> tracks_;
    std::map<std::uint64_t, std::uint64_t> arrows_;
    std::size_t track_ = 0;
};

void add_facts(TraceFacts& all, const TraceFacts& part, std::int64_t offset_ns) {
    all.duration_ns = std::max(all.duration_ns, offset_ns + part.duration_ns);
    all.losses.ranges += part.losses.ranges;
    all.losses.marks += part.losses.marks;
    all.losses.inputs += part.losses.inputs;
    all.unmatched_ends += part.unmatched_ends;
    all.skipped_events += part.skipped_events;
    all.overlapping_ranges += part.overlapping_ranges;
    all.range_cost_ns = all.range_cost_ns && part.range_cost_ns
                            ? std::max(all.range_cost_ns, part.range_cost_ns)
                            : std::nullopt;
    all.clock = all.clock == part.clock ? all.clock : "several";
    all.clock_fallback = all.clock_fallback.empty() ? part.clock_fallback : all.clock_fallback;
}

}  // namespace

Merged merge(const std::vector<NamedTrace>& named) {
    if (named.size() == 1) {
        return {named.front().trace, {}};
    }
    std::vector<Part> parts{named.begin(), named.end()};
    std::ranges::stable_sort(parts, NaturalOrder{}, &Part::first_rank);
    const bool any_wall_time = std::ranges::any_of(parts, &Part::has_wall_time);

    const auto merged = std::make_shared<LoadedTrace>();
    TraceFacts& facts = merged->known;
    facts = {.start_unix_ns = std::numeric_limits<std::uint64_t>::max(),
             .clock = parts.at(0).facts.clock,
             .clock_fallback = "",
             .range_cost_ns = 0,
             .losses = {},
             .has_several_processes = true};
    for (const Part& part : parts) {
        if (part.has_wall_time() == any_wall_time) {
            facts.start_unix_ns = std::min(facts.start_unix_ns, part.facts.start_unix_ns);
        }
    }
    std::vector<std::string> warnings;
    Copier copier{*merged, parts};
    for (const Part& part : parts) {
        const std::uint64_t offset = part.has_wall_time() == any_wall_time
                                         ? part.facts.start_unix_ns - facts.start_unix_ns
                                         : 0;
        if (std::int64_t end_ns = 0;
            __builtin_add_overflow(offset, part.facts.duration_ns, &end_ns) ||
            static_cast<std::int64_t>(offset) < 0) {
            throw std::runtime_error{
                fmt::format("{}: it ends centuries after the others begin. Is its clock right?",
                            part.named->name)};
        }
        if (!part.has_wall_time()) {
            warnings.push_back(fmt::format(
                "{} does not say when it began by the wall clock, so it {}.", part.named->name,
                any_wall_time ? "is put at the start" : "keeps its own times"));
        }
        copier.copy(*part.named, static_cast<std::int64_t>(offset));
        add_facts(facts, part.facts, static_cast<std::int64_t>(offset));
    }
    return {make_trace(merged), std::move(warnings)};
}

}  // namespace tare::detail
