#pragma once

#include <vector>

#include "harness/history/findings.hpp"

namespace tare::harness {

/// Findings of one standing that began together, as one commit usually moves many series. A change
/// in a machine and an unstable series are each a cause of their own.
struct Cause {
    Standing standing;
    /// The nights that all its findings suspect.
    Span nights;
    /// Times before tails and counts, and then the largest first.
    std::vector<Finding> findings;

    /// The largest finding of each series, in the same order.
    [[nodiscard]] std::vector<const Finding*> one_for_each_series() const;
    [[nodiscard]] std::size_t benchmarks() const;
    /// Those that saw it in `series`, or in any if that is null.
    [[nodiscard]] std::vector<std::size_t> machines(const Series* series = nullptr) const;
};

/// Open ones first, and then the newest. A step that noise left a night or two from the others of
/// its cause is moved to them.
std::vector<Cause> causes_of(std::vector<Finding> findings);

}  // namespace tare::harness
