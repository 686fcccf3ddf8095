#pragma once

#include "profiler/model/trace_source.hpp"
#include "profiler/record/sampled_threads.hpp"

namespace tare::detail {

/// Gives the visitor a span for each place, as long as its total time and laid out as in a flame
/// graph. So every reader and writer of spans can take a sampled profile.
void visit_sampled_places(const ThreadCounts& thread, TraceVisitor& visitor);

}  // namespace tare::detail
