#pragma once

#include <chrono>
#include <string_view>

#include <tare/detail/event.hpp>

namespace tare::detail {

/// Portable. It costs what the standard library makes it cost: usually a call to clock_gettime,
/// but a real system call in some builds of libstdc++ (GCC bug 59177).
struct ChronoClock {
    static constexpr std::string_view name = "chrono";
    static constexpr bool counts_nanoseconds = true;
    static constexpr bool is_ordered = true;

    static Ticks now() noexcept {
        const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
        return static_cast<Ticks>(time.count());
    }
};

}  // namespace tare::detail
