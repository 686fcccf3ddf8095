#pragma once

#include <string>

#include "harness/runs/run.hpp"

namespace tare::test {

/// A row of ten ranges over a baseline of 100 ns each, with a floor of 20 ns.
inline harness::Entry entry(const std::string& name, double overhead, double reach = 0.5) {
    harness::Entry made;
    made.name = name;
    made.real_time_ns = 1000 + 10 * overhead;
    made.counters = {{"ranges", 10},
                     {"baseline_ns", 1000},
                     {"floor_ns", 20},
                     {"overhead_ns", overhead},
                     {"overhead_lo_ns", overhead - reach},
                     {"overhead_hi_ns", overhead + reach}};
    return made;
}

}  // namespace tare::test
