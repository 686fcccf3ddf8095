#pragma once

#include <cstddef>
#include <cstdint>

#include <tare/tare.hpp>

namespace tare::harness {

/// A chain of multiplications, each of which waits for the last: about 100 ns.
std::uint64_t known_work(std::uint64_t seed) noexcept;

/// The loops in which a clock must be inlined for its profile to be fair.
struct ClockLoops {
    void (*read)(std::size_t times) = nullptr;
    void (*record_known_work)(std::size_t times) = nullptr;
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

}  // namespace tare::harness
