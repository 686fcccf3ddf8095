#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tare::detail {

/// A time for which a recording was switched off from outside.
struct Pause {
    std::int64_t from_ns = 0;
    std::int64_t to_ns = 0;
};

/// In order, and apart.
using Pauses = std::vector<Pause>;

/// Drops every pause that is out of order, as one in a damaged file may be.
inline void keep_sound_ones(Pauses& pauses) {
    std::erase_if(pauses, [latest_ns = std::int64_t{0}](const Pause& pause) mutable {
        const bool is_sound = pause.from_ns >= latest_ns && pause.to_ns >= pause.from_ns;
        latest_ns = is_sound ? pause.to_ns : latest_ns;
        return !is_sound;
    });
}

/// Where a range that was open at `open_ns` is cut off: at the next pause, or else at `latest_ns`.
inline std::int64_t end_by_pause(const Pauses& pauses, std::int64_t open_ns,
                                 std::int64_t latest_ns) {
    const auto next = std::ranges::upper_bound(pauses, open_ns, {}, &Pause::to_ns);
    return next != pauses.end() ? std::min(latest_ns, std::max(open_ns, next->from_ns)) : latest_ns;
}

inline bool is_paused_at(const Pauses& pauses, std::int64_t time_ns) {
    const auto next = std::ranges::upper_bound(pauses, time_ns, {}, &Pause::to_ns);
    return next != pauses.end() && next->from_ns <= time_ns;
}

/// The times that lie in a pause of both lists.
inline Pauses common_pauses(const Pauses& first, const Pauses& second) {
    Pauses common;
    for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();
         ++(a->to_ns < b->to_ns ? a : b)) {
        if (const Pause both{std::max(a->from_ns, b->from_ns), std::min(a->to_ns, b->to_ns)};
            both.from_ns < both.to_ns) {
            common.push_back(both);
        }
    }
    return common;
}

}  // namespace tare::detail
