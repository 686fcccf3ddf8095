#pragma once

#include <array>
#include <cstdint>

namespace tare::detail {

struct ThreadIdentity {
    /// Counts from 1 and, unlike the system's thread ids, is never reused.
    std::uint32_t number = 0;
    /// The name that the kernel has for the thread, NUL-terminated.
    std::array<char, 16> name{};
};

std::uint32_t this_thread_number() noexcept;
ThreadIdentity this_thread_identity() noexcept;

}  // namespace tare::detail
