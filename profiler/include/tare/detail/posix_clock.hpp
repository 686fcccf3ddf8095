#pragma once

#include <ctime>

#include <tare/detail/event.hpp>

namespace tare::detail {

inline Ticks to_ticks(const timespec& time) noexcept {
    return static_cast<Ticks>(time.tv_sec) * 1'000'000'000 + static_cast<Ticks>(time.tv_nsec);
}

inline Ticks read_posix_clock(clockid_t clock) noexcept {
    timespec time{};
    clock_gettime(clock, &time);
    return to_ticks(time);
}

}  // namespace tare::detail
