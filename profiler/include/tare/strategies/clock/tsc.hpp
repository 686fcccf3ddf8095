#pragma once

#include <string_view>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::detail {

/// The bare time-stamp counter: the cheapest fine clock. The CPU may read it before earlier work
/// has finished, so a very short range can come out shorter than it was.
struct TscClock {
    static constexpr std::string_view name = "tsc";
    static constexpr bool counts_nanoseconds = false;

    static std::string_view unavailable() { return tsc_unavailable(); }
    static Ticks now() noexcept { return read_tsc(); }
};

}  // namespace tare::detail
