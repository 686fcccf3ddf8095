#include "profiler/analysis/merge.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/analysis/relay.hpp"
#include "profiler/base/plain_text.hpp"

namespace tare::detail {
namespace {

/// A start before 1973 is a time since boot, or since the trace began.
constexpr std::uint64_t earliest_wall_time_ns = 100'000'000'000'000'000;

struct Part {
    NamedTrace named;
    std::set<std::string, NaturalOrder> ranks;
    std::int64_t offset_ns = 0;

    explicit Part(NamedTrace part) : named{std::move(part)} {
        for (const ThreadInfo& thread : source().threads()) {
            ranks.insert(thread.rank);
        }
    }

    [[nodiscard]] const TraceSource& source() const { return source_of(named.trace); }
    [[nodiscard]] std::string first_rank() const { return ranks.empty() ? "" : *ranks.begin(); }
    [[nodiscard]] bool has_wall_time() const {
        return source().facts().start_unix_ns >= earliest_wall_time_ns;
    }
};

/// Gives each part processes, arrows and name ids of its own, and its place in time.
class Renumberer final : public Relay {
public:
    Renumberer(const std::vector<Part>& parts, TraceVisitor& next) : Relay{next} {
        for (const Part& part : parts) {
            for (const std::string& rank : part.ranks) {
                ++holders_[rank];
            }
        }
    }

    TraceFacts visit(const Part& part) {
        part_ = &part;
        processes_.clear();
        arrows_.clear();
        bindings_.clear();
        name_ids_.clear();
        return part.source().visit(*this);
    }

    void thread(const ThreadInfo& thread) override { Relay::thread(moved(thread)); }
    void begin(const Span& range) override { Relay::begin(moved(range)); }
    void end(const Span& range) override { Relay::end(moved(range)); }
    void mark(const Span& mark) override { Relay::mark(moved(mark)); }
    void viewer_event(const Span& event) override { Relay::viewer_event(moved(event)); }
    void async_span(const Span& span, const ThreadInfo& began_on) override {
        Relay::async_span(moved(span), moved(began_on));
    }
    void call_totals(const CallTotals& totals, const ThreadInfo& thread) override {
        Relay::call_totals(totals, moved(thread));
    }

    void flow(const Flow& flow) override {
        Flow copy = flow;
        copy.at_ns += part_->offset_ns;
        std::uint64_t& id = arrows_[flow.id];
        copy.id = id != 0 ? id : id = ++arrows_given_;
        Relay::flow(copy);
    }

private:
    ThreadInfo moved(const ThreadInfo& thread) {
        ThreadInfo info = thread;
        std::uint32_t& process = processes_[thread.process];
        info.process = process != 0 ? process : process = ++processes_given_;
        if (thread.rank.empty()) {
            info.rank = part_->named.name;
        } else if (holders_[thread.rank] > 1) {
            info.rank = fmt::format("{} ({})", rank_title(thread.rank), part_->named.name);
        }
        info.process_name = rank_title(info.rank);
        const std::string& own = thread.process_name;
        if (own.starts_with(info.process_name + ": ")) {
            info.process_name = own;
        } else if (!own.empty() && own != rank_title(thread.rank) && own != info.process_name) {
            info.process_name.append(": ").append(own);
        }
        return info;
    }

    Span moved(Span span) {
        if (span.name_id != 0) {
            name_ids_.resize(std::max<std::size_t>(name_ids_.size(), span.name_id + 1));
            NameId& id = name_ids_[span.name_id];
            span.name_id = id != 0 ? id : id = ++name_ids_given_;
        }
        add_to(span.start_ns, part_->offset_ns);
        add_to(span.end_ns, part_->offset_ns);
        if (span.details != nullptr && find_argument(span.details->members, "bind_id") != nullptr) {
            span.details = std::make_shared<Details>(*span.details);
            rebind(*std::ranges::find(span.details->members, "bind_id", &Argument::key));
        }
        return span;
    }

    /// A `bind_id` joins slices by an arrow anywhere in a file.
    void rebind(Argument& bind_id) {
        // Perfetto numbers the other arrows from 0, in the same series as these.
        constexpr std::uint64_t first = std::uint64_t{1} << 40U;
        std::uint64_t& id = bindings_[bind_id.text()];
        bind_id.value = fmt::format("{:#x}", first + (id != 0 ? id : id = ++arrows_given_));
    }

    std::map<std::string, int> holders_;  ///< How many parts have each rank.
    std::uint32_t processes_given_ = 0;
    std::uint64_t arrows_given_ = 0;
    NameId name_ids_given_ = 0;
    // Of the present part.
    const Part* part_ = nullptr;
    std::map<std::uint32_t, std::uint32_t> processes_;
    std::map<std::uint64_t, std::uint64_t> arrows_;
    std::map<std::string, std::uint64_t> bindings_;
    std::vector<NameId> name_ids_;
};

void add_facts(TraceFacts& all, const TraceFacts& part, std::int64_t offset_ns,
               const std::string& name) {
    // A merge of different clocks names no clock, so it keeps each clock's caveats as warnings.
    for (const std::string& warning : all.clock == part.clock ? part.warnings : caveats_of(part)) {
        all.warnings.push_back(fmt::format("{}: {}", name, warning));
    }
    // A merge is paused only while all of its parts are.
    Pauses pauses = part.pauses;
    for (Pause& pause : pauses) {
        add_to(pause.from_ns, offset_ns);
        add_to(pause.to_ns, offset_ns);
    }
    all.pauses = common_pauses(all.pauses, pauses);
    all.has_usage = all.has_usage && part.has_usage;
    all.has_function_samples = all.has_function_samples || part.has_function_samples;
    all.kept_slow = all.kept_slow ? all.kept_slow : part.kept_slow;
    add_to(offset_ns, part.duration_ns);
    all.duration_ns = std::max(all.duration_ns, offset_ns);
    all.losses += part.losses;
    all.call_sites.insert(all.call_sites.end(), part.call_sites.begin(), part.call_sites.end());
    put_in_order(all.call_sites);
    all.unmatched_ends += part.unmatched_ends;
    all.skipped_events += part.skipped_events;
    all.overlapping_ranges += part.overlapping_ranges;
    if (part.calibration) {
        all.calibration = all.calibration.value_or(Calibration{});
        all.add_calibration(*part.calibration);
    } else if (!all.calibration) {
        all.range_cost_ns = all.range_cost_ns && part.range_cost_ns
                                ? std::max(all.range_cost_ns, part.range_cost_ns)
                                : std::nullopt;
    }
    if (part.sampling) {
        const Sampling earlier = all.sampling.value_or(Sampling{});
        all.sampling = {earlier.samples + part.sampling->samples,
                        std::max(earlier.interval_ns, part.sampling->interval_ns),
                        earlier.unsampled_ns};
        add_to(all.sampling->unsampled_ns, part.sampling->unsampled_ns);
    }
    all.clock_fallback = all.clock_fallback.empty() ? part.clock_fallback : all.clock_fallback;
}

/// It holds only its parts, and reads them anew at each visit.
struct MergedTrace final : TraceSource {
    std::vector<Part> parts;
    /// With nothing of any part counted yet.
    TraceFacts blank;
    TraceFacts known;

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return known; }
    TraceFacts visit(TraceVisitor& visitor) const override {
        TraceFacts all = blank;
        Renumberer renumberer{parts, visitor};
        for (const Part& part : parts) {
            add_facts(all, renumberer.visit(part), part.offset_ns, part.named.name);
        }
        return all;
    }
};

}  // namespace

Merged merge(const std::vector<NamedTrace>& named) {
    if (named.size() == 1) {
        return {named.front().trace, {}};
    }
    const auto merged = std::make_shared<MergedTrace>();
    std::vector<Part>& parts = merged->parts = std::vector<Part>(named.begin(), named.end());
    std::ranges::stable_sort(parts, NaturalOrder{}, &Part::first_rank);
    const bool any_wall_time = std::ranges::any_of(parts, &Part::has_wall_time);

    TraceFacts& facts = merged->blank;
    facts = {.start_unix_ns = std::numeric_limits<std::uint64_t>::max(),
             .clock = parts.at(0).source().facts().clock,
             .clock_fallback = "",
             .range_cost_ns = 0,
             .losses = {},
             .has_several_processes = true,
             .has_usage = true,
             .pauses = {{0, std::numeric_limits<std::int64_t>::max()}}};
    const bool any_calibration = std::ranges::any_of(
        parts, [](const Part& part) { return part.source().facts().calibration.has_value(); });
    for (const Part& part : parts) {
        const TraceFacts& own = part.source().facts();
        facts.clock = facts.clock == own.clock ? facts.clock : "several";
        if (any_calibration && !own.calibration && !own.sampling) {
            facts.warnings.push_back(fmt::format(
                "{} has no calibration, so its times are not corrected as the others' are.",
                part.named.name));
        }
        if (part.has_wall_time() == any_wall_time) {
            facts.start_unix_ns =
                std::min(facts.start_unix_ns, part.source().facts().start_unix_ns);
        }
    }
    std::vector<std::string> warnings;
    merged->known = facts;
    for (Part& part : parts) {
        const std::uint64_t offset = part.has_wall_time() == any_wall_time
                                         ? part.source().facts().start_unix_ns - facts.start_unix_ns
                                         : 0;
        if (std::int64_t end_ns = 0;
            __builtin_add_overflow(offset, part.source().facts().duration_ns, &end_ns) ||
            static_cast<std::int64_t>(offset) < 0) {
            throw std::runtime_error{
                fmt::format("{}: it ends centuries after the others begin. Is its clock right?",
                            part.named.name)};
        }
        if (!part.has_wall_time()) {
            warnings.push_back(fmt::format(
                "{} does not say when it began by the wall clock, so it {}.", part.named.name,
                any_wall_time ? "is put at the start" : "keeps its own times"));
        }
        part.offset_ns = static_cast<std::int64_t>(offset);
        add_facts(merged->known, part.source().facts(), part.offset_ns, part.named.name);
    }
    return {make_trace(merged), std::move(warnings)};
}

}  // namespace tare::detail
