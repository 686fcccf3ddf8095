#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "profiler/decode/async_pairs.hpp"
#include "profiler/decode/event_prices.hpp"
#include "profiler/decode/hook_prices.hpp"
#include "profiler/decode/interruptions.hpp"
#include "profiler/decode/layer.hpp"
#include "profiler/decode/stall_finder.hpp"
#include "profiler/record/events.hpp"

namespace tare::detail {

/// A range inside this many others is dropped, so that pushes without pops take bounded memory.
inline constexpr std::size_t most_open_ranges = std::size_t{1} << 17;

/// What all the threads of one walk share.
struct Walk {
    const Setup& setup;
    const Timeline& timeline;
    int process_rank;
    AsyncHalves& async_halves;
    LayerDecoder* layer;  ///< Null if the recording has none.
    std::uint64_t unmatched_ends = 0;
    std::uint64_t skipped_events = 0;  ///< Values of counters that are not finite.
    std::uint64_t too_deep_ranges = 0;
    Calibration probes{};
    Interruptions interruptions{};
    Pauses pauses{};
    /// Set only if the layer does no more than give spans other name ids, and the visitor keeps
    /// those apart from the ids of bare events.
    bool passes_bare_events_by_layer = false;
    StallFinder stall_finder{};

    [[nodiscard]] Calibration calibration() const {
        Calibration sum = probes;
        // The probes have a share only if the walk goes on from a checkpoint.
        sum.interrupted_ns =
            probes.probes_ns * std::max(interruptions.share(), probes.interrupted_share());
        return sum;
    }

    void add_to(TraceFacts& facts) const;
};

/// Turns one thread's blocks into beginnings and ends, as they come. It keeps only the ranges that
/// are open, and of a block only the names of those that were recorded as text.
class Walker {
public:
    /// Tells the visitor of the thread.
    Walker(Walk& walk, ThreadInfo thread, TraceVisitor& visitor);

    /// Goes on where another walker left off, at `now_ns`. The visitor knows of the thread, and of
    /// the ranges that are `open`.
    Walker(Walk& walk, std::shared_ptr<const ThreadInfo> thread, TraceVisitor& visitor,
           std::vector<Span> open, std::int64_t now_ns);

    /// The events of the thread's next block.
    void read(std::span<const Word> events);
    /// What is still open lasts until `end_ns` or the next pause, and is unfinished.
    void finish(std::int64_t end_ns);

    [[nodiscard]] std::int64_t now_ns() const { return now_ns_; }
    /// Outermost first.
    [[nodiscard]] const std::vector<Span>& open_ranges() const { return open_; }

private:
    /// Reads from `at` up to `end`, and moves `time` on.
    void read_part(const Word* at, const Word* end, EventTime& shared_time);
    void charge(const Stall& stall);
    /// Passes on the bare events from `at`, which is a beginning. Returns where the next event is.
    [[gnu::noinline]] const Word* read_bare(const Word* at, const Word* end, EventTime& time);
    /// Returns where the next event is.
    [[gnu::noinline]] const Word* read_any(const Word* at, EventTime& time);
    void apply(const Event& event);
    void apply_extension(const Event& event, std::int64_t elapsed_ns);
    void pass_interval(std::int64_t length_ns);
    void charge(std::int64_t overhead_ns);
    void set_counter(const Word* payload);
    void apply_to_innermost(const Event& event, Span& innermost);
    void start(Span& span, const DecodedName& name, const Word* encoded_name);
    void begin_range(const DecodedName& name, const Word* encoded_name);
    /// Charges the cost of the hook, if any, that has just begun the innermost range.
    [[gnu::noinline]] void charge_hook(NameId name);
    void end_range();
    /// They last until `end_ns` or the next pause.
    void abandon(std::size_t ranges, std::int64_t end_ns);
    void end_gap();

    Walk& walk_;
    TraceVisitor& visitor_;
    bool wants_inputs_;
    bool passes_bare_events_;
    std::shared_ptr<const ThreadInfo> thread_;
    std::vector<Span> open_;
    std::size_t open_too_deep_ = 0;
    std::int64_t now_ns_ = 0;
    /// When the latest extension was, and how much of the time before it is not yet tare's own.
    std::int64_t extension_ns_ = 0;
    std::int64_t unclaimed_ns_ = 0;
    EventPrices prices_;
    HookPrices hook_prices_;
    double hook_remainder_ = 0.5;  ///< The fraction of a nanosecond that is still to be charged.
    NameId just_begun_ = 0;        ///< The range that the latest timed event began, or 0.
    std::optional<std::int64_t> gap_start_ns_;
};

}  // namespace tare::detail
