#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tare/detail/event.hpp>

#include "profiler/record/losses.hpp"

namespace tare::detail {

/// Sums stop at the largest value rather than wrap, whatever a loaded file holds.
inline void add_to(std::int64_t& sum, std::int64_t more) {
    if (__builtin_add_overflow(sum, more, &sum)) {
        sum = std::numeric_limits<std::int64_t>::max();
    }
}

/// A range, or a mark, which has no length. Its name lasts as long as the trace.
struct Span {
    std::string_view name;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    Link link;
    // Null if it has none. Only its source knows what these point to.
    const void* inputs = nullptr;
    const void* note = nullptr;
    const void* device = nullptr;
    std::uint32_t depth = 0;
    bool is_mark = false;
    bool is_backward = false;
    /// Still open at the stop, or its end was dropped. `end_ns` is then the latest it can be.
    bool unfinished = false;

    [[nodiscard]] bool has_extras() const noexcept { return note != nullptr || device != nullptr; }
};

struct KernelCall {
    std::string_view tag;
    int rank = 0;
    int device = -1;  ///< Negative for the CPU.
};

/// What a host range made a device do.
struct DeviceTime {
    enum class State : std::uint8_t { unresolved, captured, timed };

    State state = State::unresolved;
    int device = 0;
    std::int64_t length_ns = 0;
    std::uint64_t peak_bytes = 0;
};

/// What few spans have.
struct Extras {
    std::string_view category{};
    std::optional<KernelCall> kernel{};
    std::optional<DeviceTime> device{};
    /// Members of `args` that tare only passes on, as JSON with a comma before each.
    std::string arguments{};
};

/// The category of a kernel's own span, on its device's lane.
inline constexpr std::string_view kernel_category = "kernel";

/// One end of an arrow between two spans.
struct Flow {
    char phase = 's';
    bool binds_to_enclosing = false;
    std::string_view category;
    std::string_view name;
    std::uint64_t id = 0;
    std::int64_t at_ns = 0;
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
    std::string process_name{};
    /// Usually a number. A merge gives a file with none its name.
    std::string rank{};
    /// Set if this is a lane of that device, and no thread.
    std::optional<int> device{};
    /// Its spans are host ranges again, drawn where the device ran them. Summaries leave them out.
    bool repeats_host = false;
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
    virtual void flow(const Flow& /*flow*/) {}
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
    /// Of a span that has any.
    [[nodiscard]] virtual Extras extras(const Span& span) const = 0;
};

}  // namespace tare::detail
