#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/calibration.hpp"
#include "profiler/model/call_totals.hpp"
#include "profiler/model/losses.hpp"
#include "profiler/model/pauses.hpp"
#include "profiler/model/span.hpp"

namespace tare::detail {

/// Saturating addition, since a loaded file may hold any value.
inline void add_to(std::int64_t& sum, std::int64_t more) {
    if (__builtin_add_overflow(sum, more, &sum)) {
        sum = more > 0 ? std::numeric_limits<std::int64_t>::max()
                       : std::numeric_limits<std::int64_t>::min();
    }
}

/// Saturating subtraction.
inline void take_from(std::int64_t& sum, std::int64_t less) {
    if (__builtin_sub_overflow(sum, less, &sum)) {
        sum = less < 0 ? std::numeric_limits<std::int64_t>::max()
                       : std::numeric_limits<std::int64_t>::min();
    }
}

/// One end of an arrow between two spans. Its texts last as long as the trace.
struct Flow {
    char phase = 's';  ///< `s` starts the arrow, `t` continues it and `f` finishes it.
    bool binds_to_enclosing = false;
    std::string_view category;
    std::string_view name;
    std::uint64_t id = 0;
    std::int64_t at_ns = 0;
};

struct ThreadInfo {
    std::uint32_t process = 0;
    std::uint32_t number = 0;
    std::string name;
    std::string process_name{};
    /// Usually a number. A merge uses the file's name for a trace with no rank.
    std::string rank{};
    /// Set if this is a device's lane rather than a thread.
    std::optional<int> device{};
    /// Its spans are host ranges again, drawn where the device ran them. Summaries leave them out.
    bool repeats_host = false;
    std::uint32_t system_thread = 0;  ///< The kernel's id for it, or 0 if that is not known.
    /// Only its slow calls are spans. Summaries take its call totals in their place.
    bool has_totals = false;

    bool operator==(const ThreadInfo&) const = default;
};

/// Device lanes are numbered from here, far above any thread's number.
inline constexpr std::uint32_t first_lane_number = 1'000'000'000;
/// The number of the thread that stands for several, whose call totals have been added up.
inline constexpr std::uint32_t several_threads = first_lane_number - 1;

/// A line of source that uses a name.
struct NameUse {
    std::string name;
    SourceLine source;

    auto operator<=>(const NameUse&) const = default;
};

/// Sorts `uses` and removes duplicates.
void put_in_order(std::vector<NameUse>& uses);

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
    /// Set if any of its spans are sampled.
    std::optional<Sampling> sampling{};
    /// In order. Some may be of names that the trace does not have.
    std::vector<NameUse> call_sites{};
    /// Faults that a reader recovered from, and what was cut out. They are saved with the trace.
    /// Each is a sentence that starts in lower case.
    std::vector<std::string> warnings{};
    /// Set if its ranges know their overhead. It is complete only after a visit.
    std::optional<Calibration> calibration{};
    /// The part of the recording that the trace holds begins here, and ends at `duration_ns`.
    std::int64_t cut_from_ns = 0;
    /// Its threads' waits and page faults were read, so a range with no usage only ran.
    bool has_usage = false;
    bool has_function_samples = false;
    /// Its start on the CLOCK_MONOTONIC of its machine, or 0 if that is not known.
    std::int64_t start_monotonic_ns = 0;
    Pauses pauses{};
    /// Set if it keeps only the slow calls.
    std::optional<SlowRule> kept_slow{};

    /// Also brings `range_cost_ns` up to date.
    void add_calibration(const Calibration& more);
    /// Adds a cause of dropped ranges other than the memory limit. `cause` follows "because".
    void add_cause_of_drops(std::string_view cause);
    /// Adds a warning stored in a file, which describes the trace that the file was made from.
    void inherit_warning(std::string_view warning);
};

/// Whether add_cause_of_drops() gave the warning.
bool is_cause_of_drops(std::string_view warning);

/// The warnings that a report must show, apart from the counts of losses.
std::vector<std::string> caveats_of(const TraceFacts& facts);

/// A batch of consecutive begin and end events of ranges that have only a name and times. Each end
/// matches a begin in the same batch. A range left open ends later, through TraceVisitor::end().
struct BareEvents {
    struct Event {
        std::int64_t at_ns;
        NameId name;                ///< 0 for an end.
        std::uint32_t overhead_ns;  ///< For an end, that of its range.
    };

    static constexpr std::size_t most_events = 512;

    std::span<const Event> events;
    std::string_view (*text_of)(NameId) noexcept;
};

/// Gets a trace one thread at a time, and each thread's events in the order in which they happened.
class TraceVisitor {
public:
    /// The thread's events follow. Every range of the thread before it has ended.
    virtual void thread(const ThreadInfo& /*thread*/) {}
    /// Only the range's name, depth and start are known yet.
    virtual void begin(const Span& /*range*/) {}
    /// The innermost range, whole.
    virtual void end(const Span& /*range*/) {}
    virtual void mark(const Span& /*mark*/) {}
    /// It comes after the beginning of the range that it binds to.
    virtual void flow(const Flow& /*flow*/) {}
    /// A viewer event (see viewer_events.hpp) of the current thread. These follow its ranges.
    virtual void viewer_event(const Span& /*event*/) {}
    /// These may come at any time after the thread that they began on.
    virtual void async_span(const Span& /*span*/, const ThreadInfo& /*began_on*/) {}
    /// Likewise, once for each thread that `has_totals`.
    virtual void call_totals(const CallTotals& /*totals*/, const ThreadInfo& /*thread*/) {}

    /// If false, a source may skip inputs, which are most of the work of decoding a span.
    [[nodiscard]] virtual bool wants_inputs() const { return true; }

    /// If so, a source may call bare_events() in place of begin() and end(), and make no spans.
    [[nodiscard]] virtual bool takes_bare_events() const { return false; }
    virtual void bare_events(const BareEvents& /*events*/) {}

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

    /// Reads no events, so the count of unmatched ends may be too low.
    [[nodiscard]] virtual const TraceFacts& facts() const noexcept = 0;
    /// Reads each event once. Returns the facts, with all that the events add to them.
    virtual TraceFacts visit(TraceVisitor& visitor) const = 0;
    /// The threads that a visit would report. Override this if it can avoid reading the events.
    [[nodiscard]] virtual std::vector<ThreadInfo> threads() const;
};

}  // namespace tare::detail
