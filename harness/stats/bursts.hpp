#pragma once

#include <cstddef>
#include <span>

#include "harness/stats/estimate.hpp"

/// A cost that comes in bursts, such as a flush or a collection, is in few short samples or in
/// none. It shows as the excess of sustained runs over what the short samples predict.
namespace tare::harness {

/// A sustained run lasts at least this long, so it holds any cost that comes as often.
inline constexpr double sustained_seconds = 0.5;

/// How many sustained runs a row gets, the first included, once that has hinted at bursts.
inline constexpr std::size_t runs_for_bursts = 4;

struct Excess {
    double value;
    /// Of the run, in any unit.
    double length;
};

/// The mean of at least one run. Nothing is trimmed. A run may be wrong by one burst whatever its
/// length, so runs are weighted by the square of their lengths. A single run's error is as large
/// as its excess.
Uncertain mean_excess(std::span<const Excess> runs);

/// Whether an excess is over `tolerance`, and not by chance.
bool is_shown_beyond(const Uncertain& excess, double tolerance);

/// How far an overhead in a sustained run may lie from that in short samples with no burst to
/// blame. All figures are for a unit of work.
double burst_tolerance_ns(double overhead_ns, double baseline_ns, double floor_ns);

}  // namespace tare::harness
