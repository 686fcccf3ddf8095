#pragma once

#include <optional>
#include <vector>

#include "harness/history/machine_changes.hpp"

namespace tare::harness {

/// Which of some rival lines is lowest on their newest night, and since when.
struct Lead {
    const Series* leader;
    /// The series whose intervals overlap the leader's.
    std::vector<const Series*> tied{};
    /// Since this night the leader has been below every rival; or if some tie, above none.
    std::size_t since = 0;
    /// The lowest rival on the night before that. Null if the leader's line begins there.
    const Series* former = nullptr;
    /// `former` was below the leader then, and not just tied with it.
    bool former_was_lower = false;
};

/// `rivals` are of one machine. As with a step, it takes three nights in a row to make a
/// difference. Absent unless two of them have a value on their newest night.
std::optional<Lead> find_lead(std::vector<Member> rivals);

}  // namespace tare::harness
