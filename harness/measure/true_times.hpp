#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "harness/measure/attribution.hpp"
#include "harness/measure/subject.hpp"

namespace tare::harness {

/// Finds where a workload's time goes when no profiler is in it.
///
/// A *boundary* is the beginning or the end of a range. An iteration runs with no instrumentation
/// but a countdown as far as one boundary, and only there reads the clock, behind a fence. So
/// nothing has disturbed what it times, and the difference between two neighbouring boundaries is
/// free of the read's own cost.
class TrueTimes {
public:
    /// Throws std::runtime_error if the workload has no range that a probe can see.
    explicit TrueTimes(Workload& workload);

    /// Each of the workload's names once.
    [[nodiscard]] const std::vector<Name>& names() const { return names_; }
    [[nodiscard]] std::size_t ranges() const { return (owners_.size() + 1) / 2; }

    /// Times each boundary in turn, over `iterations` iterations. The result is noisy, and may be
    /// below zero.
    [[nodiscard]] SelfTimes take_round(std::size_t iterations) const;

private:
    static constexpr std::size_t no_range = std::numeric_limits<std::size_t>::max();

    Workload& workload_;
    std::vector<Name> names_;
    /// For each stretch between two boundaries, the index of the innermost range's name.
    std::vector<std::size_t> owners_;
};

}  // namespace tare::harness
