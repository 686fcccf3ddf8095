#include <algorithm>
#include <utility>

#include "profiler/base/keep_errno.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/refill.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {
namespace {

/// A tick, an abandon, and the event's own header.
constexpr std::size_t most_header_words = tick_event_words + 1 + 1;

/// Returns where the payload goes.
Word* write_header(Writer& writer, Kind kind, Ticks now) noexcept {
    Cursor& cursor = *writer.cursor;
    Word* at = writer.written_end();
    if (at == writer.block->begin() || now - cursor.base > max_value) {
        at = write_tick(at, now);
        cursor.base = now;
    }
    if (writer.lost_ends > 0) {
        *at++ = make_header(Kind::abandon, std::exchange(writer.lost_ends, 0));
    }
    *at = make_header(kind, static_cast<Word>(now - cursor.base));
    writer.is_in_gap = kind == Kind::gap;
    return at + 1;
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
        if (!writer.is_in_gap && writer.room() >= most_header_words) {
            writer.cursor->next.store_release(write_header(writer, Kind::gap, writer.read_clock()));
        }
    }
    // Only this thread writes these, so it needs no atomic addition.
    Losses losses = writer.losses();
    losses += losses_of(kind);
    losses.inputs += kind == Kind::inputs && writer.skipped_depth == 0 ? 1U : 0U;
    writer.dropped_ranges.store(losses.ranges, std::memory_order_relaxed);
    writer.dropped_marks.store(losses.marks, std::memory_order_relaxed);
    writer.dropped_inputs.store(losses.inputs, std::memory_order_relaxed);
}

/// These complete what is recorded already.
bool may_use_reserve(Kind kind) noexcept {
    return kind == Kind::end || kind == Kind::async_end || kind == Kind::attachment;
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
        (writer.is_in_file && session_mutex.is_held_by_this_thread())) {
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
    const bool is_short = writer.is_starved || writer.room() < most_words + reserved_words;
    if (kind == Kind::next && is_short) {
        // The refill goes between the two ranges, rather than into the second.
        if (Word* const after_end = reserve(channel, cursor, epoch, Kind::end, most_words)) {
            cursor.next.store_release(after_end);
        }
        return reserve(channel, cursor, epoch, Kind::begin, payload_words);
    }

    // An end is timed before the refill and a begin after it, so that neither range pays for it.
    Ticks now = ends_range(kind) ? writer.read_clock() : cursor.base;
    if (is_short && writer.skipped_depth == 0) {
        const KeepErrno keep_errno;
        writer.is_starved = !refill(writer, most_words);
    }
    if (writer.is_starved && (!may_use_reserve(kind) || writer.room() < most_words)) {
        drop(writer, kind);
        return nullptr;
    }
    if (is_timed(kind) && !ends_range(kind)) {
        now = writer.read_clock();
    }
    Word* const payload = write_header(writer, kind, now);
    if (kind == Kind::inputs) {
        // If the process is killed before they are whole, they must not be read as events.
        payload[-1] = make_header(kind, static_cast<Word>(payload_words));
    }
    return payload;
}

}  // namespace tare::detail
