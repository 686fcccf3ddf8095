#include "harness/measure/clock_profile.hpp"

#include <random>
#include <vector>

#include "harness/measure/trial.hpp"
#include "harness/stats/clock_step.hpp"
#include "harness/stats/estimate.hpp"
#include "profiler/trace/decode.hpp"

namespace tare::harness {
namespace {

constexpr std::size_t turns = 15;
constexpr std::size_t turn_length = 500;

double time_per_call(void (*loop)(std::size_t)) {
    const double start = now_ns();
    loop(turn_length);
    return (now_ns() - start) / turn_length;
}

/// Each piece needs the result of the last, so none overlaps another.
void repeat_known_work(std::size_t times) {
    for (std::uint64_t value = 1; times > 0; --times) {
        value = known_work(value);
    }
}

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

}  // namespace

[[gnu::noinline]] std::uint64_t known_work(std::uint64_t seed) noexcept {
#pragma GCC unroll 128
    for (int i = 0; i < 128; ++i) {
        seed *= 0x9E3779B97F4A7C15U;
        __asm__ volatile("" : "+r"(seed));
    }
    return seed;
}

ClockProfile profile_clock(RecorderSubject& subject, const ClockLoops& loops) {
    std::vector<double> reads;
    std::vector<double> truths;
    subject.start(nullptr);
    for (std::size_t turn = 0; turn < turns; ++turn) {
        reads.push_back(time_per_call(loops.read));
        truths.push_back(time_per_call(repeat_known_work));
        loops.record_known_work(turn_length);
    }
    subject.stop();
    std::vector<double> recorded;
    for (const detail::ThreadBlocks& thread : detail::threads_of(subject.trace())) {
        detail::decode(subject.trace(), thread, [&](const detail::Span& span) {
            recorded.push_back(static_cast<double>(span.end_ns - span.start_ns));
        });
    }
    subject.release();
    return {median(reads), measure_step(subject.setup().clock), median(truths),
            trimmed_mean(recorded)};
}

}  // namespace tare::harness
