#pragma once

#include <string_view>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

/// Why this machine's TSC cannot be used as a clock; empty if it can.
std::string_view tsc_unavailable();

#if defined(__x86_64__)
inline Ticks read_tsc() noexcept { return __builtin_ia32_rdtsc(); }
inline void fence_instructions() noexcept { __asm__ volatile("lfence" ::: "memory"); }
#elif defined(__aarch64__)
/// The generic timer's virtual count stands in for the TSC.
inline Ticks read_tsc() noexcept {
    Ticks count = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
}
inline void fence_instructions() noexcept { __asm__ volatile("isb" ::: "memory"); }
#else
// tsc_unavailable() keeps every recording away from these; they let the headers compile.
inline Ticks read_tsc() noexcept { return read_posix_clock(CLOCK_MONOTONIC); }
inline void fence_instructions() noexcept {}
#endif

}  // namespace tare::detail
