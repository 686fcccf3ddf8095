#include "harness/measure/paired_rounds.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "harness/measure/floor.hpp"

namespace tare::harness {
namespace {

enum Side : std::uint8_t { subject, baseline, floor };

double thread_cpu_ns() noexcept {
    return static_cast<double>(detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID));
}

/// What Trial::time() adds to a turn.
double timer_cost(const Trial& trial) {
    std::vector<double> times(200);
    std::ranges::generate(times, [&] { return trial.time([](Workload&, std::size_t) {}, 0); });
    return trimmed_mean(times);
}

double total(const std::vector<double>& times) { return std::reduce(times.begin(), times.end()); }

/// How much longer some equal turns took than their median says that they should have.
double excess(const std::vector<double>& times) {
    return total(times) - median(times) * static_cast<double>(times.size());
}

}  // namespace

PairedRounds::PairedRounds(const Trial& trial, const Plan& plan)
    : trial_{trial},
      plan_{plan},
      timer_ns_{timer_cost(trial)},
      began_ns_{now_ns()},
      began_cpu_ns_{thread_cpu_ns()} {}

double PairedRounds::take_sample(const OnTurn& on_turn) {
    // Where the workload's stack and heap happen to lie can favour one side for as long as they
    // stay there. Moving both for each sample makes that noise, which the interval then shows.
    constexpr std::size_t held_chunks = 64;
    std::vector<std::vector<std::byte>> held(held_chunks);
    for (std::vector<std::byte>& chunk : held) {
        chunk.resize(random_() % 400);
    }
    void* const padding = __builtin_alloca(random_() % 4096);
    __asm__ volatile("" : : "r"(padding) : "memory");
    return take_turns(on_turn);
}

[[gnu::noinline]] double PairedRounds::take_turns(const OnTurn& on_turn) {
    const std::array<Loop, 3> loops{trial_.subject.loop(), trial_.baseline, floor_loop()};
    std::array order{subject, baseline, floor};
    std::array<double, 3> totals{};
    std::vector<double> baseline_turns;
    std::vector<double> floor_turns;

    const double start_ns = trial_.begin_recording();
    for (std::size_t left = plan_.iterations; left > 0;) {
        const std::size_t slice = std::min(left, plan_.slice);
        const std::array counts{slice, slice, floor_pairs};
        std::array<double, 3> turns{};
        std::ranges::shuffle(order, random_);
        for (const Side side : order) {
            if (side == subject) {
                on_turn(true);
            }
            // on_turn() enters the kernel, so every side does just before its turn.
            thread_cpu_ns();
            turns[side] = trial_.time(loops[side], counts[side]) - timer_ns_;
            totals[side] += turns[side];
            if (side == subject) {
                on_turn(false);
            }
        }
        floor_turns.push_back(turns[floor]);
        if (slice == plan_.slice) {
            baseline_turns.push_back(turns[baseline]);
        }
        left -= slice;
    }
    const double stop_ns = trial_.end_recording(plan_.iterations).stop_ns;

    const auto iterations = static_cast<double>(plan_.iterations);
    const double units = iterations * static_cast<double>(trial_.units);
    added_.push_back((totals[subject] - totals[baseline]) / units);
    baseline_.push_back(totals[baseline] / iterations);
    floor_.push_back(totals[floor] / static_cast<double>(floor_turns.size() * floor_pairs));
    steady_ns_ += total(baseline_turns) + total(floor_turns);
    excess_ns_ += excess(baseline_turns) + excess(floor_turns);
    stop_.push_back(trial_.subject.has_stop_cost() ? (start_ns + stop_ns) / units : 0);
    return totals[subject];
}

Overhead PairedRounds::result() const {
    const Estimate added = estimate_trimmed_mean(added_);
    const double baseline_ns = trimmed_mean(baseline_);
    // Another process shows as time off the CPU; the hypervisor and interrupts only as slow turns.
    const double off_cpu = 1 - (thread_cpu_ns() - began_cpu_ns_) / (now_ns() - began_ns_);
    return {.per_unit_ns = added,
            .baseline_ns = baseline_ns,
            .instrumented_ns = baseline_ns + added.value * static_cast<double>(trial_.units),
            .floor_ns = trimmed_mean(floor_),
            .stop_ns = trimmed_mean(stop_),
            .noise = std::max({0.0, off_cpu, excess_ns_ / steady_ns_})};
}

}  // namespace tare::harness
