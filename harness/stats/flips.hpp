#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/stats/shifts.hpp"

namespace tare::harness {

/// A series that alternates between two levels.
struct Flips {
    // The first value after the first flip, and after the last.
    std::size_t first;
    std::size_t last;
    std::size_t count;
    /// How far the higher level is above the lower.
    double gap;
    /// The values as if they had stayed on one level. Every other change is still in them.
    std::vector<double> steadied;
};

/// What else is known of a step.
enum class StepOrigin : std::uint8_t {
    unknown,
    /// The machine changed there, which may be all that happened.
    machine,
    /// The code changed there, so it is no flip.
    code,
};

/// Absent unless the series made two similar visits to another level, not far apart. `found` is of
/// `values`, and a gap under `least` is ignored. A last stay that far outlasts the earlier ones is
/// a lasting change, and is not steadied.
std::optional<Flips> find_flips(std::span<const double> values, const Shifts& found, double least,
                                const std::function<StepOrigin(std::size_t)>& origin_at);

}  // namespace tare::harness
