#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// The member that distinguishes rows of the same name.
inline std::string SummaryRow::* detail_of(GroupBy by) {
    if (by == GroupBy::rank) {
        return &SummaryRow::rank;
    }
    if (by == GroupBy::function) {
        return &SummaryRow::function;
    }
    return by == GroupBy::thread ? &SummaryRow::thread : &SummaryRow::shape;
}

/// The figure that `by` names; 0 for the name.
std::int64_t sort_key(const SummaryRow& row, SortBy by);

/// How far a sampled time of that variance may be off, with 95% confidence. Its threads had
/// `unsampled_ns` that no sample covers.
std::int64_t sampling_error(double variance, std::int64_t unsampled_ns, const Sampling& sampling);

/// The call sites of each name, in order, by the name as a summary spells it.
std::unordered_map<std::string, std::vector<SourceLine>> sources_by_name(const TraceFacts& facts);

/// How a summary names a thread, and the rank that it belongs to.
std::string thread_title(const ThreadInfo& thread, bool names_process);
std::string rank_of(const ThreadInfo& thread, bool names_process);

/// Fills in the summary's fields that come from the facts alone.
void copy_facts(const TraceFacts& facts, Summary& summary);

/// Without `quantiles`, no durations of single calls are kept.
Summary summarize_source(const TraceSource& source, const SummaryOptions& options, bool quantiles);

}  // namespace tare::detail
