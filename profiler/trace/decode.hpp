#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "profiler/trace/trace_data.hpp"

namespace tare::detail {

/// A decoded range, or a mark, which has no length. Its name lasts as long as the trace.
struct Span {
    std::string_view name;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    Link link;
    std::uint32_t depth = 0;
    bool is_mark = false;
    bool is_backward = false;
    /// Still open at the stop, or its end was dropped. `end_ns` is then the latest it can be.
    bool unfinished = false;
};

struct ThreadBlocks {
    ThreadIdentity identity;
    std::vector<const Block*> blocks;
};

/// The threads that recorded, by number.
std::vector<ThreadBlocks> threads_of(const TraceData& trace);

struct DecodeCounts {
    std::uint64_t ranges = 0;
    std::uint64_t marks = 0;
    std::uint64_t unfinished = 0;
    /// Ends with nothing open: a surplus pop, or a push from before the recording.
    std::uint64_t unmatched_ends = 0;

    DecodeCounts& operator+=(const DecodeCounts& other) noexcept;
};

/// Visits one thread's spans in the order in which they began, so a parent comes before its
/// children even when their times are equal. It holds only a few thousand spans at a time.
DecodeCounts decode(const TraceData& trace, const ThreadBlocks& thread,
                    const std::function<void(const Span&)>& visit);

/// Decodes every thread, only to count.
DecodeCounts count_spans(const TraceData& trace);

}  // namespace tare::detail
