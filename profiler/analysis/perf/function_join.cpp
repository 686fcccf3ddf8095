#include "profiler/analysis/perf/function_join.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>
#include <span>

#include <tare/detail/posix_clock.hpp>

#include "profiler/analysis/relay.hpp"

namespace tare::detail {
namespace {

using Sample = PerfSamples::Sample;

/// Passes a trace on, with the samples as marks between its events.
class SampleInserter final : public Relay {
public:
    SampleInserter(const PerfSamples::Threads& threads, const TextIds& stacks,
                   const TraceFacts& facts, TraceVisitor& next)
        : Relay{next}, threads_{threads}, stacks_{stacks}, facts_{facts} {}

    void thread(const ThreadInfo& thread) override {
        insert_until(std::numeric_limits<std::int64_t>::max());
        // The kernel may give an id to a second thread. The first then gets all its samples.
        const auto sampled = threads_.find(thread.system_thread);
        if (sampled != threads_.end() && visited_.insert(sampled->first).second) {
            rest_ = sampled->second.samples;
        }
        last_ = thread;
        highest_number_ = std::max(highest_number_, thread.number);
        Relay::thread(thread);
    }

    void begin(const Span& range) override {
        insert_until(range.start_ns);
        ++depth_;
        Relay::begin(range);
    }

    void end(const Span& range) override {
        insert_until(range.end_ns);
        --depth_;
        Relay::end(range);
    }

    void mark(const Span& mark) override {
        insert_until(mark.start_ns);
        Relay::mark(mark);
    }

    /// Adds the threads that recorded no range.
    void finish(std::uint32_t process) {
        ThreadInfo other{
            .process = process, .name = "", .process_name = last_.process_name, .rank = last_.rank};
        for (const auto& [id, sampled] : threads_) {
            if (!visited_.contains(id)) {
                other.number = highest_number_ + 1;
                other.name = sampled.name;
                other.system_thread = id;
                thread(other);
            }
        }
        insert_until(std::numeric_limits<std::int64_t>::max());
    }

private:
    void insert_until(std::int64_t time_ns) {
        for (; !rest_.empty() && rest_.front().at_ns - facts_.start_monotonic_ns < time_ns;
             rest_ = rest_.subspan(1)) {
            Span sample{depth_};
            // The dynamic loader runs before the recording starts.
            sample.start_ns = sample.end_ns = std::clamp<std::int64_t>(
                rest_.front().at_ns - facts_.start_monotonic_ns, 0, facts_.duration_ns);
            sample.name = stacks_[rest_.front().stack];
            sample.value = rest_.front().period_ns;
            sample.is_mark = sample.is_function_sample = true;
            // Between the calls that were kept, it is not known which range a sample was in.
            if ((depth_ > 0 || !last_.has_totals) &&
                !is_paused_at(facts_.pauses, sample.start_ns)) {
                Relay::mark(sample);
            }
        }
    }

    const PerfSamples::Threads& threads_;
    const TextIds& stacks_;
    const TraceFacts& facts_;
    std::set<std::uint32_t> visited_;
    std::uint32_t highest_number_ = 0;
    // Of the present thread.
    ThreadInfo last_;
    std::span<const Sample> rest_;
    std::uint32_t depth_ = 0;
};

struct TraceWithFunctions final : TraceSource {
    std::uint32_t process = 0;
    std::optional<Trace> ranges;
    PerfSamples::Threads sampled_threads;
    std::shared_ptr<const TextIds> stacks;
    TraceFacts known;

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return known; }

    TraceFacts visit(TraceVisitor& visitor) const override {
        SampleInserter inserter{sampled_threads, *stacks, known, visitor};
        TraceFacts facts = ranges ? source_of(*ranges).visit(inserter) : known;
        inserter.finish(process);
        facts.has_function_samples = true;
        return facts;
    }
};

/// For a process with no ranges. It lasts from its first sample to its last.
TraceFacts facts_of_samples(const PerfSamples::Threads& threads) {
    std::int64_t first_ns = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_ns = 0;
    for (const auto& [id, thread] : threads) {
        first_ns =
            std::min(first_ns, thread.samples.front().at_ns - thread.samples.front().period_ns);
        last_ns = std::max(last_ns, thread.samples.back().at_ns);
    }
    TraceFacts facts;
    facts.start_unix_ns = read_posix_clock(CLOCK_REALTIME) - read_posix_clock(CLOCK_MONOTONIC) +
                          static_cast<std::uint64_t>(first_ns);
    facts.start_monotonic_ns = first_ns;
    facts.duration_ns = last_ns - first_ns;
    facts.clock = "monotonic";
    // It has no range that could lack either.
    facts.calibration.emplace();
    facts.has_usage = true;
    return facts;
}

/// Moves the samples from `start_ns` on out of `threads`.
PerfSamples::Threads take_from(PerfSamples::Threads& threads, std::int64_t start_ns) {
    PerfSamples::Threads taken;
    for (auto& [id, thread] : threads) {
        const auto first = std::ranges::lower_bound(thread.samples, start_ns, {}, &Sample::at_ns);
        if (first != thread.samples.end()) {
            taken[id] = {thread.name, {first, thread.samples.end()}};
            thread.samples.erase(first, thread.samples.end());
        }
    }
    return taken;
}

}  // namespace

std::vector<ProcessTrace> join_functions(std::vector<ProcessTrace> traces, PerfSamples samples) {
    const auto stacks = std::make_shared<const TextIds>(std::move(samples.stacks));
    const auto joined = [&](std::uint32_t process, std::optional<Trace> ranges,
                            PerfSamples::Threads threads) {
        const auto both = std::make_shared<TraceWithFunctions>();
        both->process = process;
        both->known = ranges ? source_of(*ranges).facts() : facts_of_samples(threads);
        both->known.has_function_samples = true;
        both->ranges = std::move(ranges);
        both->sampled_threads = std::move(threads);
        both->stacks = stacks;
        return make_trace(both);
    };
    const auto start_of = [](const ProcessTrace& each) {
        return source_of(each.trace).facts().start_monotonic_ns;
    };
    // A process that calls exec has several traces. Each takes the samples from its start on, and
    // the first also those before it.
    std::ranges::sort(traces, {}, [&](const ProcessTrace& each) {
        return std::pair{each.process, start_of(each)};
    });
    for (auto each = traces.rbegin(); each != traces.rend(); ++each) {
        const auto process = static_cast<std::uint32_t>(each->process);
        const bool is_first = each + 1 == traces.rend() || each[1].process != each->process;
        each->trace = joined(process, each->trace,
                             take_from(samples.processes[process], is_first ? 0 : start_of(*each)));
    }
    for (auto& [process, threads] : samples.processes) {
        if (PerfSamples::Threads rest = take_from(threads, 0); !rest.empty()) {
            traces.push_back(
                {static_cast<pid_t>(process), joined(process, std::nullopt, std::move(rest))});
        }
    }
    return traces;
}

}  // namespace tare::detail
