#pragma once

#include "harness/measure/trial.hpp"
#include "harness/stats/spread.hpp"

namespace tare::harness {

struct Jitter {
    Spread subject;
    Spread baseline;
    std::size_t samples;
};

/// Times single iterations, over whole recordings, until there are enough for p99.9 or time is up.
/// Each time includes one read of the timer.
Jitter measure_jitter(const Trial& trial, const Plan& plan);

}  // namespace tare::harness
