#include <algorithm>
#include <utility>

#include "profiler/record/block.hpp"
#include "profiler/record/keep_errno.hpp"
#include "profiler/record/losses.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {
namespace {

constexpr std::size_t tick_words = 1 + words_for(sizeof(Ticks));

/// Counts an event that has no room. All that is nested in a dropped range is dropped with it, so
/// what is recorded keeps its true nesting without the hot path tracking depth.
void drop(Cursor& cursor, Kind kind) noexcept {
    if (ends_range(kind)) {
        if (cursor.skipped_depth > 0) {
            --cursor.skipped_depth;
        } else {
            cursor.lost_ends = std::min(cursor.lost_ends + 1, max_value);
        }
    }
    cursor.skipped_depth += begins_range(kind) ? 1U : 0U;
    Losses lost;
    lost.count(kind);
    // Only this thread writes these, so it needs no atomic addition.
    constexpr auto relaxed = std::memory_order_relaxed;
    cursor.dropped_ranges.store(cursor.dropped_ranges.load(relaxed) + lost.ranges, relaxed);
    cursor.dropped_marks.store(cursor.dropped_marks.load(relaxed) + lost.marks, relaxed);
    if (kind == Kind::inputs && cursor.skipped_depth == 0) {
        cursor.dropped_inputs.store(cursor.dropped_inputs.load(relaxed) + 1, relaxed);
    }
}

/// These complete what is recorded already.
bool may_use_reserve(Kind kind) noexcept {
    return kind == Kind::end || kind == Kind::async_end || kind == Kind::note ||
           kind == Kind::device;
}

}  // namespace

Word* reserve(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind,
              std::size_t payload_words) noexcept {
    if (cursor.epoch != epoch) {
        const KeepErrno keep_errno;
        if (!join_session(channel, cursor, epoch, kind)) {
            return nullptr;
        }
    }
    if (cursor.forwarder != nullptr) {
        return nullptr;
    }
    if (kind == Kind::next && cursor.skipped_depth == 1) {
        // The dropped range ends here, so its successor in the chain may try for room again.
        cursor.skipped_depth = 0;
        kind = Kind::begin;
    }
    if (cursor.skipped_depth > 0 && (kind != Kind::async_end || !cursor.starved)) {
        drop(cursor, kind);
        return nullptr;
    }

    const std::size_t most_words = tick_words + 1 + 1 + payload_words;
    const bool is_short = cursor.starved || room(cursor) < most_words + reserved_words;
    if (kind == Kind::next && is_short) {
        // The refill goes between the two ranges, rather than into the second.
        if (Word* const after_end = reserve(channel, cursor, epoch, Kind::end, most_words)) {
            cursor.next.store(after_end, std::memory_order_release);
        }
        return reserve(channel, cursor, epoch, Kind::begin, payload_words);
    }

    // An end is timed before the refill and a begin after it, so that neither range pays for it.
    Ticks now = ends_range(kind) ? cursor.read_clock() : cursor.last;
    if (is_short && cursor.skipped_depth == 0) {
        const KeepErrno keep_errno;
        cursor.starved = !refill(cursor, most_words);
    }
    if (cursor.starved && (!may_use_reserve(kind) || room(cursor) < most_words)) {
        drop(cursor, kind);
        return nullptr;
    }
    if (is_timed(kind) && !ends_range(kind)) {
        now = cursor.read_clock();
    }

    Word* at = cursor.next.load(std::memory_order_relaxed);
    if (at == cursor.block->begin() || now - cursor.last > max_value) {
        *at = make_header(Kind::tick, 0);
        store_words(at + 1, now);
        at += tick_words;
        cursor.last = now;
    }
    if (cursor.lost_ends > 0) {
        *at++ = make_header(Kind::abandon, std::exchange(cursor.lost_ends, 0));
    }
    *at = make_header(kind, static_cast<Word>(now - std::exchange(cursor.last, now)));
    return at + 1;
}

}  // namespace tare::detail
