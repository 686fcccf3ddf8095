#include "harness/measure/sample.hpp"

#include <algorithm>
#include <array>

#include "harness/measure/floor.hpp"
#include "harness/measure/sample_turns.hpp"

namespace tare::harness {
namespace {

struct RefillClock final : RefillObserver {
    explicit RefillClock(const Trial& trial) : now{trial.now} {}

    double (*now)() noexcept;
    double began_ns = 0;
    double total_ns = 0;
    double last_block_ns = 0;

    void refill_begins() noexcept override { began_ns = now(); }
    void refill_ends(std::size_t block_bytes) noexcept override {
        const double took_ns = now() - began_ns;
        total_ns += took_ns;
        last_block_ns = block_bytes > 0 ? took_ns : last_block_ns;
    }
};

[[gnu::noinline]] Sample record_in_turns(const Trial& trial, const Plan& plan,
                                         std::mt19937& random) {
    using enum SampleTurns::Side;
    const std::size_t warm_up = trial.whole_periods(plan.slice);
    const std::size_t timed = plan.iterations - warm_up;
    const bool baseline_is_apart = trial.has_own_ranges();
    std::array outside{baseline, floor};
    std::vector inside =
        baseline_is_apart ? std::vector{subject, floor} : std::vector{subject, baseline, floor};
    SampleTurns turns{trial, plan, random};
    RefillClock refills{trial};

    // Half of a baseline that must run apart comes before and half after, which cancels a drift.
    trial.baseline(trial.workload, plan.slice);
    turns.take(outside, baseline_is_apart ? timed / 2 : 0);
    // A user's workload may refill on several threads at once, so its refills stay in its turns.
    const double start_ns = trial.begin_recording(baseline_is_apart ? nullptr : &refills);
    trial.subject.loop()(trial.workload, warm_up);
    const double warm_up_refills_ns = refills.total_ns;
    turns.take(inside, timed);
    const Trial::Ended ended = trial.end_recording(plan.iterations);
    turns.take(outside, baseline_is_apart ? timed - timed / 2 : 0);

    const auto iterations = static_cast<double>(plan.iterations);
    const double between_refills_ns =
        turns.time_ns(subject) - (refills.total_ns - warm_up_refills_ns);
    const double refills_ns =
        refills.total_ns - ended.recorded.unused_share * refills.last_block_ns;
    const double stop_ns = trial.subject.is_profiler() ? start_ns + ended.stop_ns : 0;
    return {between_refills_ns / static_cast<double>(timed) + refills_ns / iterations,
            {{counter::ranges, ended.units / iterations},
             {counter::baseline_ns, turns.each_ns(baseline)},
             {counter::floor_ns, turns.each_ns(floor)},
             {counter::stop_ns, stop_ns / ended.units},
             {counter::bytes_per_range, static_cast<double>(ended.recorded.bytes) / ended.units},
             {counter::noise_pct, 100 * turns.noise()}},
            static_cast<double>(timed),
            turns.cpu_share(),
            turns.lost_share()};
}

double time_floor() {
    constexpr std::size_t pairs = 10 * floor_pairs;
    Workload none;
    const Loop loop = floor_loop();
    const double start = now_ns();
    loop(none, pairs);
    return (now_ns() - start) / pairs;
}

}  // namespace

Sample take_sample(const Trial& trial, const Plan& plan, std::mt19937& random) {
    // Where the workload's stack and heap happen to lie can favour one side for as long as they
    // stay there. Moving both for each sample makes that noise, which the interval then shows.
    constexpr std::size_t held_chunks = 64;
    std::vector<std::vector<std::byte>> held(held_chunks);
    for (std::vector<std::byte>& chunk : held) {
        chunk.resize(random() % 400);
    }
    void* const padding = __builtin_alloca(random() % 4096);
    __asm__ volatile("" : : "r"(padding) : "memory");
    return record_in_turns(trial, plan, random);
}

Sample take_undisturbed_sample(const Trial& trial, const Plan& plan, std::mt19937& random) {
    constexpr double most_lost_share = 0.05;
    constexpr int most_tries = 3;
    Sample best = take_sample(trial, plan, random);
    for (int tries = 1; tries < most_tries && best.lost_share > most_lost_share; ++tries) {
        best = std::ranges::min({best, take_sample(trial, plan, random)}, {}, &Sample::lost_share);
    }
    return best;
}

Sample take_pass(const std::function<Sample(const Timed&)>& pass) {
    double cpu_share = 0;
    Sample sample = pass([&](const std::function<void()>& work) {
        const double cpu_before = thread_cpu_ns();
        const double start = now_ns();
        work();
        const double took_ns = now_ns() - start;
        cpu_share = std::min(1.0, (thread_cpu_ns() - cpu_before) / took_ns);
        return took_ns;
    });
    sample.cpu_share = cpu_share;
    sample.counters.try_emplace(counter::baseline_ns, 0);
    sample.counters[counter::floor_ns] = time_floor();
    return sample;
}

}  // namespace tare::harness
