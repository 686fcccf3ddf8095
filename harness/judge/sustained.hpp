#pragma once

#include <array>
#include <optional>

#include "harness/judge/metric.hpp"

/// What the sustained runs of `tare compare --run` say of a benchmark, beside its short pairs.
namespace tare::harness {

/// One benchmark's row on the base side and on the new.
using RowPair = std::array<const Row*, 2>;

struct SustainedEvidence {
    /// Each side's mean, bursts included.
    std::array<double, 2> figures;
    /// Between those two, in logarithms.
    Uncertain difference;
    std::size_t runs;
    /// The share by which a sustained run may exceed the short pairs with no burst to blame.
    double tolerance;
    /// How far the sustained runs are from the short pairs, in tolerances.
    double disagreement;
    /// The same for the part of that which only one side has.
    double one_sided;
    /// Whether a side agrees with its short pairs far better than the other does.
    std::array<bool, 2> is_steady;
    /// The part that only one side has is known only to worse than about a third of its size.
    bool is_rough;
    /// They disagree beyond chance, so these figures are the ones to judge.
    bool is_shown;
    /// Some side is dearer when sustained. Otherwise the short pairs met a cost of starting.
    bool is_dearer;
    /// The share of the base's mean that its short pairs see.
    double steady_share;
};

/// Absent if the metric is no cost, or either side has no run that was really sustained.
std::optional<SustainedEvidence> weigh_sustained(const Metric& metric, const RowPair& brief,
                                                 const RowPair& sustained);

/// For how long its first process ran it without a break. A cost that comes more seldom may be
/// in none of its figures.
double unbroken_ns(const Row& row);

}  // namespace tare::harness
