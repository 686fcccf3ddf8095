#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "profiler/trace/trace_data.hpp"

namespace tare::detail {

struct ThreadBlocks {
    ThreadIdentity identity;
    std::vector<std::span<const Word>> pieces;
};

/// The threads that recorded, by number.
std::vector<ThreadBlocks> threads_of(const TraceData& trace);

struct DecodeCounts {
    std::uint64_t ranges = 0;
    std::uint64_t marks = 0;
    std::uint64_t unfinished = 0;
    std::uint64_t unmatched_ends = 0;
    std::uint64_t async_spans = 0;  ///< Not from count_spans().
};

/// Visits one thread's spans in the order in which they began, so a parent comes before its
/// children even when their times are equal. It holds only a small share of them at a time.
DecodeCounts decode(const TraceData& trace, const ThreadBlocks& thread,
                    const std::function<void(const Span&)>& visit);

/// Decodes every thread, or the one of that number, only to count.
DecodeCounts count_spans(const TraceData& trace, std::optional<std::uint32_t> only = {});

}  // namespace tare::detail
