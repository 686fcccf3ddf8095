#include "harness/measure/sample.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "harness/measure/floor.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

enum Side : std::uint8_t { subject, baseline, floor };

/// What Trial::time() adds to a turn.
double timer_cost(const Trial& trial) {
    std::vector<double> times(31);
    std::ranges::generate(times, [&] { return trial.time([](Workload&, std::size_t) {}, 0); });
    return median(times);
}

double total(const std::vector<double>& times) { return std::reduce(times.begin(), times.end()); }

/// How much longer some equal turns took than their median says that they should have.
double excess(const std::vector<double>& times) {
    return times.empty() ? 0 : total(times) - median(times) * static_cast<double>(times.size());
}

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

/// The timed turns of one sample.
class Turns {
public:
    Turns(const Trial& trial, const Plan& plan, std::mt19937& random)
        : trial_{trial}, slice_{plan.slice}, random_{random}, timer_ns_{timer_cost(trial)} {
        // No allocation may come between the turns.
        baseline_turns_.reserve(plan.iterations / slice_ + 2);
        floor_turns_.reserve(2 * baseline_turns_.capacity());
    }

    /// Each of `sides` does `iterations`, a slice at a time, in a new order for each slice.
    void take(std::vector<Side> sides, std::size_t iterations) {
        for (std::size_t left = iterations; left > 0; left -= std::min(left, slice_)) {
            std::ranges::shuffle(sides, random_);
            for (const Side side : sides) {
                take_turn(side, side == floor ? floor_pairs : std::min(left, slice_));
            }
        }
    }

    [[nodiscard]] double time_ns(Side side) const { return time_ns_.at(side); }
    [[nodiscard]] double each_ns(Side side) const { return time_ns(side) / count_.at(side); }
    [[nodiscard]] double cpu_share() const {
        return std::clamp(cpu_ns_[subject] / time_ns(subject), 0.0, 1.0);
    }

    /// The share of the time that went to interruptions. Another process shows as time off the CPU;
    /// the hypervisor and interrupts only as slow turns.
    [[nodiscard]] double noise() const {
        const double off_cpu = 1 - cpu_ns_[floor] / time_ns(floor);
        const double slow = (excess(baseline_turns_) + excess(floor_turns_)) /
                            (total(baseline_turns_) + total(floor_turns_));
        return std::max({0.0, off_cpu, slow});
    }

private:
    void take_turn(Side side, std::size_t count) {
        const std::array<Loop, 3> loops{trial_.subject.loop(), trial_.baseline, floor_};
        const double cpu_before = thread_cpu_ns();
        const double took_ns = trial_.time(loops.at(side), count) - timer_ns_;
        cpu_ns_.at(side) += thread_cpu_ns() - cpu_before;
        time_ns_.at(side) += took_ns;
        count_.at(side) += static_cast<double>(count);
        if (side == floor) {
            floor_turns_.push_back(took_ns);
        } else if (side == baseline && count == slice_) {
            baseline_turns_.push_back(took_ns);
        }
    }

    const Trial& trial_;
    std::size_t slice_;
    std::mt19937& random_;
    double timer_ns_;
    Loop floor_ = floor_loop();
    std::array<double, 3> time_ns_{};
    std::array<double, 3> cpu_ns_{};
    std::array<double, 3> count_{};
    // The turns that always do the same work.
    std::vector<double> baseline_turns_;
    std::vector<double> floor_turns_;
};

[[gnu::noinline]] Sample record_in_turns(const Trial& trial, const Plan& plan,
                                         std::mt19937& random) {
    const std::size_t warm_up = trial.whole_periods(plan.slice);
    const std::size_t timed = plan.iterations - warm_up;
    const bool baseline_is_apart = trial.has_own_ranges();
    Turns turns{trial, plan, random};
    RefillClock refills{trial};

    // Half of a baseline that must run apart comes before and half after, which cancels a drift.
    trial.baseline(trial.workload, plan.slice);
    turns.take({baseline, floor}, baseline_is_apart ? timed / 2 : 0);
    // A user's workload may refill on several threads at once, so its refills stay in its turns.
    const double start_ns = trial.begin_recording(baseline_is_apart ? nullptr : &refills);
    trial.subject.loop()(trial.workload, warm_up);
    const double warm_up_refills_ns = refills.total_ns;
    turns.take(
        baseline_is_apart ? std::vector{subject, floor} : std::vector{subject, baseline, floor},
        timed);
    const Trial::Ended ended = trial.end_recording(plan.iterations);
    turns.take({baseline, floor}, baseline_is_apart ? timed - timed / 2 : 0);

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
            turns.cpu_share()};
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
