#pragma once

#include <cstddef>

#include <tare/summary.hpp>

#include "harness/report/table.hpp"

namespace tare::harness {

/// The first `limit` rows, the total, and what the profiler may have added.
Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit);

}  // namespace tare::harness
