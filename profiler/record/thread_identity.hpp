#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tare::detail {

struct ThreadIdentity {
    /// Counts from 1 and, unlike the system's thread ids, is never reused.
    std::uint32_t number = 0;
    /// NUL-terminated.
    std::array<char, 64> name{};
};

void name_this_thread(std::string_view name) noexcept;
/// 0 if the thread can have no ThreadState.
std::uint32_t this_thread_number() noexcept;
ThreadIdentity this_thread_identity() noexcept;

}  // namespace tare::detail
