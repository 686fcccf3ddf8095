#pragma once

#include <string>

#include <fmt/format.h>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// Why to distrust a run in which this row missed its known cost by `miss_ns`. Empty if the row is
/// no self-check, or came close enough.
inline std::string self_check_failure(const std::string& name, const Counters& counters,
                                      double miss_ns) {
    constexpr double most_error = 0.1;
    const double known_ns = value_of(counters, counter::known_ns);
    if (known_ns > 0 && miss_ns > most_error * known_ns) {
        return fmt::format("{} found {:.0f} ns of a known {:.0f} ns: distrust this run.",
                           short_name(name), value_of(counters, counter::overhead_ns), known_ns);
    }
    return {};
}

}  // namespace tare::harness
