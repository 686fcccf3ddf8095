#include <algorithm>
#include <cerrno>
#include <utility>

#include "profiler/record/block.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {
namespace {

constexpr std::size_t tick_words = 1 + words_for(sizeof(Ticks));

/// A range may sit between a failing call and the host's look at errno.
class KeepErrno {
public:
    KeepErrno() = default;
    KeepErrno(const KeepErrno&) = delete;
    KeepErrno& operator=(const KeepErrno&) = delete;
    ~KeepErrno() { errno = saved_; }

private:
    int saved_ = errno;
};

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
    if (begins_range(kind)) {
        ++cursor.skipped_depth;
        cursor.dropped_ranges.fetch_add(1, std::memory_order_relaxed);
    } else if (kind == Kind::mark) {
        cursor.dropped_marks.fetch_add(1, std::memory_order_relaxed);
    }
}

std::size_t room(Cursor& cursor) noexcept {
    const Word* const next = cursor.next.load(std::memory_order_relaxed);
    return cursor.block != nullptr ? static_cast<std::size_t>(cursor.block->end() - next) : 0;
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
    if (kind == Kind::next && cursor.skipped_depth == 1) {
        // The dropped range ends here, so its successor in the chain may try for room again.
        cursor.skipped_depth = 0;
        kind = Kind::begin;
    }
    if (cursor.skipped_depth > 0) {
        drop(cursor, kind);
        return nullptr;
    }

    const std::size_t most_words = tick_words + 1 + 1 + payload_words;
    if (kind == Kind::next && room(cursor) < most_words) {
        // The refill goes between the two ranges, rather than into the second.
        if (Word* const after_end = reserve(channel, cursor, epoch, Kind::end, most_words)) {
            cursor.next.store(after_end, std::memory_order_release);
        }
        kind = Kind::begin;
    }

    // An end is timed before the refill and a begin after it, so that neither range pays for it.
    Ticks now = ends_range(kind) ? cursor.read_clock() : cursor.last;
    const bool refills = room(cursor) < most_words;
    if (refills) {
        const KeepErrno keep_errno;
        if (!refill(cursor, most_words)) {
            drop(cursor, kind);
            return nullptr;
        }
    }
    if (is_timed(kind) && !ends_range(kind)) {
        now = cursor.read_clock();
    }

    Word* at = cursor.next.load(std::memory_order_relaxed);
    if (refills || now - cursor.last > max_value) {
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
