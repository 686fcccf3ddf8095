#pragma once

#include <cstddef>

#include <tare/summary.hpp>

#include "harness/report/records.hpp"

/// A summary for programs to read.
namespace tare::harness {

/// The first `limit` rows, in whole nanoseconds.
Table make_records(const Summary& summary, const SummaryOptions& options, std::size_t limit);
NestedList counter_records(const Summary& summary);
/// What holds for the whole trace.
NestedList thread_records(const Summary& summary);
Facts facts_of(const Summary& summary, const SummaryOptions& options);

}  // namespace tare::harness
