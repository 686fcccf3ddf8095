#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tare/detail/event.hpp>

#include "profiler/record/losses.hpp"

namespace tare::detail {

/// A range, or a mark, which has no length. Its name lasts as long as the trace.
struct Span {
    std::string_view name;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    Link link;
    /// Null if it has none. Only its source knows what this points to.
    const void* inputs = nullptr;
    std::uint32_t depth = 0;
    bool is_mark = false;
    bool is_backward = false;
    /// Still open at the stop, or its end was dropped. `end_ns` is then the latest it can be.
    bool unfinished = false;
};

/// One input as PyTorch's traces give it. `dims` and `strides` are JSON.
struct InputText {
    std::string type;
    std::string dims = "[]";
    std::string strides = "[]";
    std::string value;
};

struct ThreadInfo {
    std::uint32_t process = 0;
    std::uint32_t number = 0;
    std::string name;
};

struct TraceFacts {
    std::uint64_t start_unix_ns = 0;
    std::int64_t duration_ns = 0;
    std::string clock;
    std::string clock_fallback;
    std::optional<double> range_cost_ns;
    Losses losses;
    /// Ends with nothing open: a surplus pop, or a push from before the recording.
    std::uint64_t unmatched_ends = 0;
    std::uint64_t skipped_events = 0;
    std::uint64_t overlapping_ranges = 0;
    bool has_several_processes = false;
};

class TraceVisitor {
public:
    /// The thread's spans follow, in order of beginning, each after the range that holds it.
    virtual void thread(const ThreadInfo& thread) = 0;
    virtual void span(const Span& span) = 0;
    /// These come after all threads, each with the thread that it began on.
    virtual void async_span(const Span& span, const ThreadInfo& thread) = 0;

protected:
    ~TraceVisitor() = default;
};

/// A trace, whether it was recorded here or loaded from a file.
class TraceSource {
public:
    TraceSource() = default;
    TraceSource(const TraceSource&) = delete;
    TraceSource& operator=(const TraceSource&) = delete;
    virtual ~TraceSource() = default;

    [[nodiscard]] virtual TraceFacts facts() const = 0;
    [[nodiscard]] virtual std::uint64_t dropped_ranges() const noexcept = 0;
    virtual void visit(TraceVisitor& visitor) const = 0;
    /// Of a span that has inputs.
    [[nodiscard]] virtual std::vector<InputText> inputs(const Span& span) const = 0;
};

}  // namespace tare::detail
