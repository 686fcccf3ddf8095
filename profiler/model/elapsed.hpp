#pragma once

#include <algorithm>
#include <cstdint>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Some of a thread's time, as the clock read it.
struct Elapsed {
    std::int64_t length_ns = 0;
    // Parts of the length.
    std::int64_t overhead_ns = 0;
    std::int64_t off_cpu_ns = 0;

    void add(const Elapsed& more) {
        add_to(length_ns, more.length_ns);
        add_to(overhead_ns, more.overhead_ns);
        add_to(off_cpu_ns, more.off_cpu_ns);
    }
};

/// How a call's time divides.
struct CallTime {
    Elapsed whole;  ///< What it takes from the self time of the range around it.
    Elapsed self;
    std::int64_t unrecorded_ns = 0;  ///< The time of dropped children, which is no part of `self`.
};

/// `children` is the sum of the `whole` of the ranges directly inside.
[[gnu::always_inline]] inline CallTime time_of_call(const Span& range, const Elapsed& children) {
    // The children of a range that ended early are left to the range around it.
    if (range.ended_early) {
        return {children, {}};
    }
    const auto less = [](std::int64_t whole_ns, std::int64_t part_ns) {
        return whole_ns - std::min(whole_ns, part_ns);
    };
    CallTime time;
    time.whole = {range.end_ns - range.start_ns, range.overhead_ns};
    time.self = {less(time.whole.length_ns, children.length_ns),
                 less(time.whole.overhead_ns, children.overhead_ns)};
    if (range.details != nullptr) [[unlikely]] {
        time.whole.off_cpu_ns = range.off_cpu_ns();
        time.self.off_cpu_ns = less(time.whole.off_cpu_ns, children.off_cpu_ns);
        time.unrecorded_ns = std::min(time.self.length_ns, range.details->unrecorded_ns);
        time.self.length_ns -= time.unrecorded_ns;
    }
    return time;
}

}  // namespace tare::detail
