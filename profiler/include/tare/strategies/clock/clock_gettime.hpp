#pragma once

#include <string_view>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

/// The monotonic clock through the vDSO. Right on every machine, for the price of an ordered
/// counter read and a conversion to nanoseconds at each event.
struct ClockGettimeClock {
    static constexpr std::string_view name = "clock_gettime";
    static constexpr bool counts_nanoseconds = true;
    static constexpr bool is_ordered = true;

    static Ticks now() noexcept { return read_posix_clock(CLOCK_MONOTONIC); }
};

}  // namespace tare::detail
