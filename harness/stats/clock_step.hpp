#pragma once

#include <cstdint>
#include <span>

namespace tare::harness {

/// The step, in ticks, by which a clock really advances, from readings of intervals of many
/// lengths. The smallest gap between two reads would not do: for a fine clock that is only the cost
/// of a read. NaN if the clock never moved.
double clock_step(std::span<const std::uint64_t> intervals);

}  // namespace tare::harness
