#pragma once

#include <string_view>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

/// The time of the last scheduler tick. It reads no counter, so it is the cheapest clock, but it
/// moves in steps of milliseconds and most ranges come out as zero.
struct CoarseClock {
    static constexpr std::string_view name = "coarse";
    static constexpr bool counts_nanoseconds = true;

    static Ticks now() noexcept { return read_posix_clock(CLOCK_MONOTONIC_COARSE); }
};

}  // namespace tare::detail
