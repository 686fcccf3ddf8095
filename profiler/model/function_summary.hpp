#pragma once

#include <tare/summary.hpp>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// A summary with GroupBy::function. Throws std::runtime_error if the trace has no function
/// samples.
Summary summarize_functions(const TraceSource& source, const SummaryOptions& options);

}  // namespace tare::detail
