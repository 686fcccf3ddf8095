#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {

struct ClockProfile {
    double read_ns;
    double step_ns;
    /// How long a short piece of work takes, and how long its range says that it took.
    double true_ns;
    double recorded_ns;
};

/// A chain of multiplications, each of which waits for the last: about 100 ns.
std::uint64_t known_work(std::uint64_t seed) noexcept;

/// The loops in which a clock must be inlined for its profile to be fair.
struct ClockLoops {
    void (*read)(std::size_t times);
    void (*record_known_work)(std::size_t times);
};

template <class Clock, class Recorder>
constexpr ClockLoops clock_loops{
    [](std::size_t times) {
        for (; times > 0; --times) {
            __asm__ volatile("" : : "r"(Clock::now()));
        }
    },
    [](std::size_t times) {
        const Name name{"known work"};
        for (std::uint64_t value = 1; times > 0; --times) {
            detail::fence_instructions();  // No range inherits the last one's unfinished work.
            Recorder::push(detail::label_of(name));
            value = known_work(value);
            Recorder::pop();
        }
    }};

ClockProfile profile_clock(RecorderSubject& subject, const ClockLoops& loops);

}  // namespace tare::harness
