#pragma once

#include <cstdint>

#include "profiler/record/events.hpp"

namespace tare::detail {

struct Losses {
    std::uint64_t ranges = 0;  ///< Asynchronous spans too.
    std::uint64_t marks = 0;
    std::uint64_t inputs = 0;  ///< Of ranges that were recorded.

    void count(Kind lost) noexcept {
        ranges += begins_range(lost) || lost == Kind::async_begin ? 1U : 0U;
        marks += lost == Kind::mark ? 1U : 0U;
    }
};

}  // namespace tare::detail
