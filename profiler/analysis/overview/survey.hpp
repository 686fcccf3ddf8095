#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/path_tree.hpp"

namespace tare::detail {

/// Tells a thread from the others of its trace.
using ThreadKey = std::pair<std::uint32_t, std::uint32_t>;

inline ThreadKey key_of(const ThreadInfo& thread) { return {thread.process, thread.number}; }

/// Where a call lies, so that a later reading of the trace knows it as it begins.
struct CallPlace {
    static constexpr std::uint32_t asynchronous = std::numeric_limits<std::uint32_t>::max();

    std::int64_t length_ns = 0;  ///< As it is reported.
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t thread = asynchronous;  ///< An index of Survey::threads.
    std::uint32_t depth = 0;
};

/// The timed calls of one name. Sampled calls are not among them.
struct NameCalls {
    static constexpr std::size_t most_slowest = 5;

    std::uint64_t calls = 0;
    std::int64_t sum_ns = 0;  ///< Of their lengths. It is corrected once the survey is complete.
    std::int64_t overhead_ns = 0;
    std::int64_t bar_ns = 0;  ///< A shorter call is not among the slowest.
    /// The slowest first. Ties go to the earlier call.
    std::vector<CallPlace> slowest;

    // These need a slowest call.

    /// The mean of the other calls.
    [[nodiscard]] std::int64_t usual_ns() const {
        return std::max<std::int64_t>(0, sum_ns - slowest.front().length_ns) /
               std::max<std::int64_t>(1, static_cast<std::int64_t>(calls) - 1);
    }
    /// How far the slowest call is above the others, if they are several and it is ten times as
    /// long. Otherwise 0.
    [[nodiscard]] std::int64_t spike_ns() const {
        const std::int64_t length_ns = slowest.front().length_ns;
        return calls >= most_slowest && length_ns / 10 >= usual_ns() ? length_ns - usual_ns() : 0;
    }
};

struct SurveyedThread {
    ThreadInfo info;
    std::int64_t in_ranges_ns = 0;
    std::int64_t in_transfers_ns = 0;  ///< A device's copies and fills that are not ranges.
    bool is_sampled = false;
};

/// What the first reading of a trace finds: its sums, and what is worth a closer look.
struct Survey {
    Summary summary;  ///< It has no quantiles until overview_of() finds them.
    TraceFacts facts;
    bool raw = false;
    /// Its names number those of the rest too.
    std::unique_ptr<PathTree> tree;
    std::vector<NameCalls> names;  ///< By name.
    std::vector<SurveyedThread> threads;
};

/// Its memory grows with the names and the threads, and not with the ranges or the call paths.
Survey survey_of(const TraceSource& trace, const SummaryOptions& options);

}  // namespace tare::detail
