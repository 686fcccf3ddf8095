#pragma once

#include <tare/strategies/clock/tsc_fenced.hpp>

namespace tare::detail {

/// The clock of the inlined hot paths. A recording may choose `Unordered` in its place, which they
/// read behind their test for room, at no cost to the default.
struct DefaultClock : TscFencedClock {
    using Unordered = TscClock;
};

}  // namespace tare::detail
