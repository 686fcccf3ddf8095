#pragma once

#include <string_view>

#include <tare/detail/event.hpp>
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

/// Sets `value` to the counter's ticks since `base`. Returns false if that does not fit a word, and
/// otherwise only if is_near() would.
[[gnu::always_inline]] inline bool read_tsc_since(const Ticks& base, Word& value) noexcept {
#if defined(__x86_64__) && !defined(__NVCC__)
    // To join the halves first would make each ordered read wait two cycles longer.
    using Half [[gnu::may_alias]] = std::uint32_t;
    const Half* const halves = reinterpret_cast<const Half*>(&base);
    std::uint32_t high = 0;
    __asm__ volatile("rdtsc" : "=a"(value), "=d"(high) : : "memory");
    value -= halves[0];
    return high == halves[1];
#else
    const Ticks ticks = read_tsc() - base;
    value = static_cast<Word>(ticks);
    return ticks == value;
#endif
}

}  // namespace tare::detail
