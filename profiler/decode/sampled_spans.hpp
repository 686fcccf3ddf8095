#pragma once

#include "profiler/model/trace_source.hpp"
#include "profiler/record/sampled_threads.hpp"

namespace tare::detail {

Sampling sampling_of(const SampleTally& tally, std::int64_t duration_ns);
/// Adds its unmatched ends, its unsampled time and the cost of its hooks.
void add_to_facts(const ThreadCounts& thread, TraceFacts& facts);

/// Gives the visitor a span for each node, as long as its total time and laid out as in a flame
/// graph. So every reader and writer of spans can take a sampled profile.
void visit_sampled_nodes(const ThreadCounts& thread, TraceVisitor& visitor);

}  // namespace tare::detail
