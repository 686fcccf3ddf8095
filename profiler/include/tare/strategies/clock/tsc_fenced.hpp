#pragma once

#include <string_view>

#include <tare/strategies/clock/tsc.hpp>

namespace tare::detail {

/// The time-stamp counter between fences, so that no work leaks into or out of a range. A read then
/// costs twice as much, but the same whatever lies around it, and so can be taken off.
struct TscFencedClock {
    static constexpr std::string_view name = "tsc_fenced";
    static constexpr bool counts_nanoseconds = false;
    static constexpr bool is_ordered = true;

    /// The hot path places the fences around this itself, and writes the whole event between them.
    /// Outside, that work would hide behind a range's own in some ranges and not in others.
    using Unfenced = TscClock;

    static std::string_view unavailable() { return tsc_unavailable(); }
    static Ticks now() noexcept {
        fence_instructions();
        const Ticks ticks = read_tsc();
        fence_instructions();
        return ticks;
    }
};

}  // namespace tare::detail
