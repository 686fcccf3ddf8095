#pragma once

#include <cstddef>

#include <tare/strategies/clock/clock_gettime.hpp>
#include <tare/strategies/clock/tsc.hpp>

#include "harness/measure/subject.hpp"

namespace tare::harness {

/// How many pairs of reads one turn of the floor makes.
inline constexpr std::size_t floor_pairs = 1000;

template <class Clock>
void read_pairs(Workload& /*workload*/, std::size_t pairs) {
    for (std::size_t i = 0; i < pairs; ++i) {
        __asm__ volatile("" : : "r"(Clock::now()));
        __asm__ volatile("" : : "r"(Clock::now()));
    }
}

/// An iteration is two bare reads of the cheapest fine clock.
inline Loop floor_loop() {
    return detail::tsc_unavailable().empty() ? &read_pairs<detail::TscClock>
                                             : &read_pairs<detail::ClockGettimeClock>;
}

}  // namespace tare::harness
