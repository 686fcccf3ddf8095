#include "harness/measure/clock_profile.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "harness/measure/accuracy.hpp"
#include "harness/measure/trial.hpp"
#include "harness/stats/clock_step.hpp"
#include "harness/stats/estimate.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "scenarios/models/known_mixes.hpp"
#include "scenarios/models/ordinary.hpp"

namespace tare::harness {
namespace {

double time_per_call(void (*loop)(std::size_t), std::size_t calls) {
    const double start = now_ns();
    loop(0);
    const double middle = now_ns();
    loop(calls);
    return (now_ns() - middle - (middle - start)) / static_cast<double>(calls);
}

/// Each piece needs the result of the last, so none overlaps another.
void repeat_known_work(std::size_t times) {
    for (std::uint64_t value = 1; times > 0; --times) {
        value = known_work(value);
    }
}

/// Both lengths of the known work leave interruptions out, since each is taken from short timings
/// of which few are hit.
double true_length_ns() {
    std::vector<double> lengths(9);
    std::ranges::generate(lengths, [] { return time_per_call(repeat_known_work, 32); });
    return median(lengths);
}

double recorded_length_ns(RecorderSubject& subject, const ClockLoops& loops) {
    subject.start(nullptr);
    loops.record_known_work(300);
    subject.stop();
    struct Visitor final : detail::TraceVisitor {
        std::vector<double> lengths;

        void end(const detail::Span& range) override {
            lengths.push_back(static_cast<double>(range.corrected_ns()));
        }
    };
    Visitor visitor;
    detail::walk(subject.trace(), visitor);
    subject.release();
    return trimmed_mean(visitor.lengths);
}

/// What is measured only once for each clock.
Counters lasting_facts(RecorderSubject& subject) {
    Counters facts{{counter::clock_step_ns, measure_step(subject.setup().clock)}};
    if (!subject.times_every_range()) {
        return facts;
    }
    using namespace scenarios;
    // The workloads on which clocks go wrong, each in its own way.
    for (const auto& [wrong, make] : {std::pair{counter::wrong_on_short_pct, &make_short_mix},
                                      {counter::wrong_on_nested_pct, &make_nested_mix},
                                      {counter::wrong_on_fanout_pct, &make_fanout_mix},
                                      {counter::wrong_on_memory_pct, &make_memory_mix},
                                      {counter::wrong_on_ordinary_pct, &make_ordinary}}) {
        // The truth of ordinary code is the least sure.
        const int passes = make == &make_ordinary ? 4 : 2;
        Workload workload = make();
        Attribution attribution;
        for (int pass = 0; pass < passes; ++pass) {
            attribution.append(
                take_accuracy_pass(subject, &iterate<NoProbe<0>>, workload, true).attribution);
        }
        Counters own;
        attribution.add_to(own);
        facts[wrong] = own[counter::misattributed_pct];
        if (own[counter::misattributed_pct] >= facts[counter::misattributed_pct]) {
            facts[counter::misattributed_pct] = own[counter::misattributed_pct];
            facts[counter::truth_error_pct] = own[counter::truth_error_pct];
        }
    }
    return facts;
}

}  // namespace

double measure_step(const detail::ClockInfo& clock) {
    constexpr std::size_t least_readings = 20'000;
    constexpr std::size_t least_moves = 3;
    constexpr double most_ns = 100e6;
    std::minstd_rand random{std::random_device{}()};
    std::vector<std::uint64_t> intervals;
    std::size_t moves = 0;
    const double began = now_ns();
    const detail::Anchor start = detail::take_anchor(clock);
    for (detail::Ticks last = clock.now(); intervals.size() < least_readings ||
                                           (moves < least_moves && now_ns() - began < most_ns);) {
        for (auto spins = random() % 512; spins > 0; --spins) {
            __asm__ volatile("");
        }
        const detail::Ticks now = clock.now();
        moves += now != last ? 1U : 0U;
        intervals.push_back(now - last);
        last = now;
    }
    const detail::Anchor stop = detail::take_anchor(clock);
    return clock_step(intervals) * static_cast<double>(stop.nanoseconds - start.nanoseconds) /
           static_cast<double>(stop.ticks - start.ticks);
}

[[gnu::noinline]] std::uint64_t known_work(std::uint64_t seed) noexcept {
#pragma GCC unroll 128
    for (int i = 0; i < 128; ++i) {
        seed *= 0x9E3779B97F4A7C15U;
        __asm__ volatile("" : "+r"(seed));
    }
    return seed;
}

std::function<void(Counters&)> clock_counters(
    const std::function<std::unique_ptr<RecorderSubject>()>& make, const ClockLoops& loops) {
    return [make, loops, facts = Counters{}](Counters& counters) mutable {
        const std::unique_ptr<RecorderSubject> subject = make();
        if (facts.empty()) {
            facts = lasting_facts(*subject);
        }
        counters.insert(facts.begin(), facts.end());
        counters[counter::clock_read_ns] = time_per_call(loops.read, 2000);
        counters[counter::clock_true_ns] = true_length_ns();
        counters[counter::clock_recorded_ns] = recorded_length_ns(*subject, loops);
    };
}

}  // namespace tare::harness
