#pragma once

#include <string_view>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::detail {

/// The bare time-stamp counter: the cheapest fine clock. The CPU may read it before earlier work
/// has finished, so a cache miss or the tail of a short range is charged to the next range.
struct TscClock {
    static constexpr std::string_view name = "tsc";
    static constexpr bool counts_nanoseconds = false;

    static std::string_view unavailable() { return tsc_unavailable(); }
    static Ticks now() noexcept { return read_tsc(); }
    /// The hot path takes this in place of now().
    [[gnu::always_inline]] static bool read_since(const Ticks& base, Word& value) noexcept {
        return read_tsc_since(base, value);
    }
};

}  // namespace tare::detail
