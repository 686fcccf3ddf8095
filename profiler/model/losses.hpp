#pragma once

#include <cstdint>

namespace tare::detail {

/// Counts of what a recording dropped, or could not record in order.
struct Losses {
    std::uint64_t ranges = 0;  ///< Asynchronous spans too.
    std::uint64_t marks = 0;   ///< Values of counters too.
    std::uint64_t inputs = 0;  ///< Of ranges that were recorded.
    /// Scopes that ended when they were not their thread's innermost range.
    std::uint64_t ends_out_of_order = 0;

    Losses& operator+=(const Losses& more) noexcept {
        ranges += more.ranges;
        marks += more.marks;
        inputs += more.inputs;
        ends_out_of_order += more.ends_out_of_order;
        return *this;
    }
};

}  // namespace tare::detail
