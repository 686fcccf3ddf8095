#pragma once

#include <cstddef>

#include <tare/summary.hpp>

#include "harness/report/records.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// The first `limit` rows, the total, and what the profiler may have added.
Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit);

/// The first `limit` rows, in whole nanoseconds.
Table make_records(const Summary& summary, const SummaryOptions& options, std::size_t limit);
/// What holds for the whole trace.
Facts facts_of(const Summary& summary, const SummaryOptions& options);

}  // namespace tare::harness
