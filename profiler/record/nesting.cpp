#include "profiler/record/nesting.hpp"

#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

constinit std::uint32_t joinings = 0;  // Guarded by the session lock.

std::uint32_t joining_of(Nesting nesting) noexcept {
    return static_cast<std::uint32_t>(nesting >> 32U);
}

/// A thread's nesting as it joins. There is room below it for surplus ends.
Nesting outermost_of(std::uint32_t joining) noexcept {
    return Nesting{joining} << 32U | Nesting{1} << 31U;
}

/// Whether a thread had the nesting in the channel's latest recording. The numbers may wrap, and
/// their top bit is the own_clock_tag.
bool is_of_latest_recording(const Channel& channel, Nesting nesting) noexcept {
    return static_cast<std::int32_t>((joining_of(nesting) - channel.first_joining.load_relaxed())
                                     << 1U) >= 0;
}

}  // namespace

std::uint32_t next_joining() noexcept { return joinings + 1; }

void start_nesting(const Channel& channel, Cursor& cursor, bool has_own_clock) noexcept {
    // The child of a fork joins again, and still has its parent's scopes to end.
    if (!is_of_latest_recording(channel, cursor.nesting.load_relaxed())) {
        cursor.nesting.store_relaxed((outermost_of(++joinings) & ~own_clock_tag) |
                                     (has_own_clock ? own_clock_tag : 0));
    }
}

bool admit_end_of_scope(Channel& channel, Cursor& cursor, Epoch running, Nesting began) noexcept {
    const Nesting now = cursor.nesting.load_relaxed();
    const bool began_on_this_thread = joining_of(began) == joining_of(now);
    if (running == off || !is_of_latest_recording(channel, began)) {
        if (began_on_this_thread) {
            close_forwarded(cursor);
        }
        return false;
    }
    if (began != now) {
        count_end_out_of_order(channel, running);
    }
    return began_on_this_thread;
}

std::uint64_t ranges_open_since(const Channel& channel, const Cursor& cursor,
                                Nesting checkpoint) noexcept {
    const Nesting now = cursor.nesting.load_relaxed();
    const Nesting then =
        is_of_latest_recording(channel, checkpoint) ? checkpoint : outermost_of(joining_of(now));
    return is_of_latest_recording(channel, now) && joining_of(then) == joining_of(now) && then < now
               ? now - then
               : 0;
}

}  // namespace tare::detail
