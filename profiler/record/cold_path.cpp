#include <algorithm>
#include <optional>
#include <utility>

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/keep_errno.hpp"
#include "profiler/record/calibration.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/refill.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// A tick, an abandon, and the event's own header.
constexpr std::size_t most_header_words = tick_event_words + 1 + 1;

/// What the cold path records of itself: a tick, a usage reading, its own time, and a calibration.
constexpr std::size_t upkeep_words = tick_event_words + extension_words<UsageReading> +
                                     extension_words<Ticks> + extension_words<EventCosts> +
                                     extension_words<PayloadCosts>;

bool needs_tick(const Writer& writer, Ticks now) noexcept {
    const Ticks base = writer.cursor->base;
    return writer.written_end() == writer.block->begin() || !is_near(now, base) ||
           (writer.usage.period() > 0 && now - base >= writer.usage.period());
}

/// Reads the clock. At a block's start, or long after the last upkeep, it first learns how far the
/// clock has jumped.
Ticks read_after_jumps(Writer& writer) noexcept {
    Ticks now = writer.read_clock();
    if (!writer.may_jump || session_mutex.is_held_by_this_thread() ||
        (writer.written_end() != writer.block->begin() && is_near(now, writer.upkeep_at))) {
        return now;
    }
    for (bool is_fresh = false; !is_fresh;) {
        const Anchor anchor = take_anchor({{}, false, writer.read_clock}, 2);
        if (const std::lock_guard lock{session_mutex};
            Session* const session = session_of(writer)) {
            session->steady_clock.follow(anchor);
            writer.jumps = session->steady_clock.jumps();
        }
        now = writer.read_clock();
        is_fresh = now - anchor.ticks <= max_value;
    }
    return now;
}

/// Returns where the payload goes.
[[gnu::always_inline]] inline Word* write_header(Writer& writer, Kind kind, Ticks now) noexcept {
    Cursor& cursor = *writer.cursor;
    Word* at = writer.written_end();
    if (needs_tick(writer, now)) {
        at = write_tick(at, now - writer.jumps);
        cursor.base = now;
        writer.upkeep_words += tick_event_words;
    }
    if (writer.lost_ends > 0) {
        *at++ = make_header(Kind::abandon, std::exchange(writer.lost_ends, 0));
    }
    *at = make_header(kind, is_timed(kind) ? static_cast<Word>(now - cursor.base) : 0);
    writer.is_in_gap = false;
    return at + 1;
}

void write_extension(Writer& writer, Ticks now, Extension type, const auto& value) noexcept {
    writer.cursor->next.store_release(
        write_extension_payload(write_header(writer, Kind::extension, now), type, value));
    writer.upkeep_words += extension_words<std::remove_cvref_t<decltype(value)>>;
}

/// Counts an event that has no room. All that is nested in a dropped range is dropped with it, so
/// what is recorded keeps its true nesting without the hot path tracking depth.
void drop(Writer& writer, Kind kind) noexcept {
    if (ends_range(kind)) {
        if (writer.skipped_depth > 0) {
            --writer.skipped_depth;
        } else {
            writer.lost_ends = std::min(writer.lost_ends + 1, max_value);
        }
    }
    if (begins_range(kind)) {
        ++writer.skipped_depth;
        // So that the enclosing range is not charged with the time of those that are dropped.
        if (!writer.is_in_gap && writer.room() > most_header_words) {
            writer.cursor->next.store_release(
                write_gap_payload(write_header(writer, Kind::extension, read_after_jumps(writer))));
            writer.is_in_gap = true;
        }
    }
    Losses losses = losses_of(kind);
    losses.inputs += kind == Kind::inputs && writer.skipped_depth == 0 ? 1U : 0U;
    if (writer.file != nullptr) {
        writer.file->count_dropped(losses);
        return;
    }
    // Only this thread writes these, so it needs no atomic addition.
    losses += writer.losses();
    writer.dropped_ranges.store(losses.ranges, std::memory_order_relaxed);
    writer.dropped_marks.store(losses.marks, std::memory_order_relaxed);
    writer.dropped_inputs.store(losses.inputs, std::memory_order_relaxed);
}

/// These complete what is recorded already.
bool may_use_reserve(Kind kind) noexcept {
    return kind == Kind::end || kind == Kind::async_end || kind == Kind::attachment;
}

/// For an event that needs more room or a new base. Here the writer also reads its thread's usage
/// and calibrates, if those are due, and records how long all that took. Returns where the payload
/// goes, or null if the event is dropped.
[[gnu::noinline]] Word* write_with_upkeep(Writer& writer, Kind kind, std::size_t event_words,
                                          bool is_short, Ticks entered) noexcept {
    const KeepErrno keep_errno;
    std::optional<UsageReading> usage;
    Ticks preempted = 0;
    if (const Ticks quiet = entered - writer.cursor->base;
        writer.usage.is_due(entered, quiet) && !writer.is_starved) {
        usage = writer.usage.read(entered, quiet);
        const Ticks elapsed = writer.read_clock() - entered;
        preempted = elapsed - writer.usage.own_part_of(elapsed);
    }
    const bool is_thorough = is_short || !is_near(entered, writer.upkeep_at);
    if (is_thorough && writer.file != nullptr && !writer.is_starved) {
        renew_fault_guard();
    }
    if (is_short && writer.skipped_depth == 0) {
        writer.is_starved = !refill(writer, event_words + upkeep_words);
    }
    if (writer.is_starved && (!may_use_reserve(kind) || writer.room() < event_words)) {
        drop(writer, kind);
        return nullptr;
    }
    const bool is_calibrated = writer.run_probe != nullptr && !writer.is_starved;
    std::optional<MeasuredCosts> costs;
    if (is_calibrated && is_thorough) {
        costs = calibrate(writer);
    }
    const Ticks now = read_after_jumps(writer);
    if (is_thorough) {
        writer.upkeep_at = now;
    }
    // An end is timed before the upkeep and all else after it, so that no range of its own holds
    // it.
    if (kind == Kind::end) {
        writer.cursor->next.store_release(write_header(writer, kind, entered));
    }
    if (usage && !writer.is_starved) {
        write_extension(writer, entered, Extension::usage, *usage);
    }
    if (is_calibrated) {
        write_extension(writer, now, Extension::own_time, now - entered - preempted);
    }
    if (costs) {
        write_extension(writer, now, Extension::event_costs, costs->events);
        if (costs->payloads) {
            write_extension(writer, now, Extension::payload_costs, *costs->payloads);
        }
    }
    return kind == Kind::end ? writer.written_end() : write_header(writer, kind, now);
}

}  // namespace

Word* reserve(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind,
              std::size_t payload_words) noexcept {
    if (cursor.epoch() != epoch) {
        const KeepErrno keep_errno;
        if (!join_session(channel, cursor, epoch, kind)) {
            return nullptr;
        }
    }
    Writer& writer = writer_of(cursor);
    // Only a fork's handlers run under the lock, and in the child the block is still the parent's.
    if (writer.forwarder != nullptr || writer.tree != nullptr ||
        (writer.file != nullptr && session_mutex.is_held_by_this_thread())) {
        return nullptr;
    }
    if (kind == Kind::next && writer.skipped_depth == 1) {
        // The dropped range ends here, so its successor in the chain may try for room again.
        writer.skipped_depth = 0;
        kind = Kind::begin;
    }
    if (writer.skipped_depth > 0 && (kind != Kind::async_end || !writer.is_starved)) {
        drop(writer, kind);
        return nullptr;
    }

    const std::size_t most_words = most_header_words + payload_words;
    const bool is_short =
        writer.is_starved || writer.room() < most_words + upkeep_words + reserved_words;
    if (kind == Kind::next && is_short) {
        // The refill goes between the two ranges, rather than into the second.
        if (Word* const after_end = reserve(channel, cursor, epoch, Kind::end, most_words)) {
            cursor.next.store_release(after_end);
        }
        return reserve(channel, cursor, epoch, Kind::begin, payload_words);
    }

    const Ticks now = is_timed(kind) || is_short ? writer.read_clock() : cursor.base;
    Word* const payload = is_short || needs_tick(writer, now)
                              ? write_with_upkeep(writer, kind, most_words, is_short, now)
                              : write_header(writer, kind, now);
    if (kind == Kind::inputs && payload != nullptr) {
        // If the process is killed before they are whole, they must not be read as events.
        payload[-1] = make_header(kind, static_cast<Word>(payload_words));
    }
    return payload;
}

}  // namespace tare::detail
