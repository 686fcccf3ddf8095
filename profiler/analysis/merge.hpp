#pragma once

#include <string>
#include <vector>

#include <tare/trace.hpp>

namespace tare::detail {

struct NamedTrace {
    /// Stands in for the rank, if the trace has none or shares its own with another.
    std::string name;
    Trace trace;
};

struct Merged {
    Trace trace;
    std::vector<std::string> warnings;
};

/// One timeline, on which each trace keeps processes and arrows of its own and starts when it did
/// by the wall clock. Throws std::runtime_error if they lie too far apart.
Merged merge(const std::vector<NamedTrace>& named);

}  // namespace tare::detail
