#pragma once

#include <array>
#include <optional>
#include <string>

#include "harness/judge/comparison.hpp"
#include "harness/judge/sustained.hpp"

/// What is particular to judging commands, of which each process is one whole run.
namespace tare::harness {

inline constexpr std::array command_metrics{"real_time", "cpu_time", counter::peak_bytes.name};

/// Wall time if `name` is empty. Throws std::runtime_error unless it is one of command_metrics.
Metric command_metric(const std::string& name);

/// The change in a typical pair. A whole run lasts so long that the machine's speed changes within
/// many of the pairs.
Evidence weigh_typical_runs(const std::vector<Reading>& base, const std::vector<Reading>& next);

/// Whether more pairs are worth their time: these hint at bursts, or could miss a change of a few
/// percent. It never goes by the change itself, which would raise the false alarms.
bool wants_more_runs(const Metric& metric, const Row& base, const Row& next);

/// Sets the means of all runs beside the typical pair, which hides a cost that only some runs have.
/// Absent if there are too few pairs for any to have been trimmed.
std::optional<SustainedEvidence> weigh_all_runs(const Metric& metric, const Row& base,
                                                const Row& next);

/// A cost that comes less often than once in this time is in too few of the row's runs to be told
/// from the machine's doing.
double longest_gap_among_runs_ns(const Row& row);

/// compare(), and then the other metrics beside the one that is judged.
Comparison compare_commands(const Sides& sides, const CompareOptions& options);

}  // namespace tare::harness
