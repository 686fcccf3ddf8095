#pragma once

#include <string>
#include <vector>

#include <tare/summary.hpp>

#include "harness/report/table.hpp"

/// What a summary says beside its rows: where the rest of the run went, and how far to trust them.
namespace tare::harness {

/// Follows the self time of a row that is within the correction's uncertainty.
inline constexpr const char* doubt_mark = "?";
inline constexpr const char* doubt_note =
    "?: this self time is within the uncertainty of the profiler's own cost. Sampling "
    "(TARE_MODE=sample) can tell more.";

/// The run's length, and the time that is in no row.
std::vector<std::string> coverage_sentences(const Summary& summary);

/// Each thread's time in ranges and outside them. It has no rows unless there are several threads,
/// and at most ten unless there is no limit.
Table threads_table(const Summary& summary, std::size_t limit);

/// What has been done about the profiler's own cost.
std::string cost_note(const Summary& summary, const SummaryOptions& options);

}  // namespace tare::harness
