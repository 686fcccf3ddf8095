#pragma once

#include "harness/peers/job.hpp"
#include "harness/peers/range_functions.hpp"

namespace tare::harness {

static_assert(RangeFunctions{}.size() == name_slots);

template <const RangeFunctions& functions>
struct RangesThrough {
    template <class Body>
    [[gnu::always_inline]] static void range(const Name& name, Body body) {
        functions[slot_of(name)]([](void* own) { (*static_cast<Body*>(own))(); }, &body);
    }
};

/// The adapter of a profiler that times functions. Its users' programs make their calls anyway, so
/// the baseline makes them too.
struct FunctionRanges : RangesThrough<traced_range_functions> {
    using Baseline = RangesThrough<plain_range_functions>;
};

/// The base of a profiler that samples call stacks. A sample counts for the range whose function is
/// on the stack. Such an adapter is its own baseline, with the sampler switched off.
using SampledFunctions = RangesThrough<plain_range_functions>;

}  // namespace tare::harness
