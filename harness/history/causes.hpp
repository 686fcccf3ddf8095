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
    [[nodiscard]] std::vector<std::size_t> machines() const;
    /// The other machines that saw this cause in the finding's series.
    [[nodiscard]] std::vector<std::size_t> machines_beside(const Finding& shown) const;
};

/// Open causes come first, worst first; then the others, newest first. A change that noise placed
/// a few nights from the rest of its cause is moved to their night.
std::vector<Cause> causes_of(std::vector<Finding> findings);

/// The causes that one machine saw, in the same order. Each keeps the nights that the evidence
/// of all machines gave it.
std::vector<Cause> causes_on(std::size_t machine, std::vector<Cause> causes);

}  // namespace tare::harness
