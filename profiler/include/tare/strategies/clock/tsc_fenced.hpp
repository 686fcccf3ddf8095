#pragma once

#include <string_view>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::detail {

/// The time-stamp counter between fences, so that no work leaks into or out of a range. The
/// pipeline drains at each event, which costs time and adds part of the read to the range.
struct TscFencedClock {
    static constexpr std::string_view name = "tsc_fenced";
    static constexpr bool counts_nanoseconds = false;

    static std::string_view unavailable() { return tsc_unavailable(); }
    static Ticks now() noexcept {
        fence_instructions();
        const Ticks ticks = read_tsc();
        fence_instructions();
        return ticks;
    }
};

}  // namespace tare::detail
