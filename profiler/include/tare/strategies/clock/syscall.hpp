#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <string_view>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

/// The monotonic clock by entering the kernel. It gains nothing; it shows what any clock costs
/// where the vDSO is bypassed or has no usable counter.
struct SyscallClock {
    static constexpr std::string_view name = "syscall";
    static constexpr bool counts_nanoseconds = true;
    static constexpr bool is_ordered = true;

    static Ticks now() noexcept {
        timespec time{};
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
        return to_ticks(time);
    }
};

}  // namespace tare::detail
