#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/render/format.hpp"

/// A summary for people, and for programs.
namespace tare::cli {

/// The first `limit` rows, the total, and what the profiler may have added.
Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit);

// A summary for programs to read.

/// The first `limit` rows, in whole nanoseconds.
Table make_records(const Summary& summary, const SummaryOptions& options, std::size_t limit);
NestedList counter_records(const Summary& summary);
NestedList thread_records(const Summary& summary);
NestedList outside_function_records(const Summary& summary);
/// The figures of the whole trace.
Facts facts_of(const Summary& summary, const SummaryOptions& options);

// What a summary says beside its rows: where the rest of the run went, and how far to trust them.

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

/// The functions that ran longest outside all ranges. It has no rows unless they matter.
Table outside_functions_table(const Summary& summary);

/// Says whether the profiler's own cost was subtracted.
std::string cost_note(const Summary& summary, const SummaryOptions& options);

}  // namespace tare::cli
