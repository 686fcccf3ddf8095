#pragma once

#include "harness/runs/run.hpp"
#include "harness/stats/verdict.hpp"

/// How much dearer a range became. A change is relative to the base overhead, or to half the floor
/// if the base is smaller: that is one clock read, the least that any recording can cost.
namespace tare::harness {

/// What a change in one row's overhead is a share of.
struct OverheadScale {
    double overhead_ns;
    /// The time of the whole profiled workload, for a unit of work.
    double workload_ns;
};

/// For a row whose overhead is `base_ns`, in the table of `row`.
OverheadScale scale_of(const Row& row, double base_ns);

struct OverheadEvidence {
    /// The two overheads that the evidence's difference lies between.
    double base_ns;
    double next_ns;
    Evidence evidence;
    /// Two builds may differ by this share through the layout of their code alone. Each has its
    /// allowance, and the two are independent.
    double layout;
};

/// Both rows must have an overhead. If their processes were `paired`, all are first brought to one
/// floor. If not, the figures stay as they were measured, and the evidence has the machine's drift.
OverheadEvidence weigh_overheads(const Row& base, const Row& next, bool paired);

}  // namespace tare::harness
