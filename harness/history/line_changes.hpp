#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/history/machine_changes.hpp"
#include "harness/stats/flips.hpp"

namespace tare::harness {

/// What is left of one line's changes once the machine's are out. Indices are of its samples.
struct LineChanges {
    Member member;
    /// Smaller changes are ignored.
    double least;
    /// Each begins at the level at which the one before it ended.
    std::vector<Shift> shifts{};
    double noise = 0;
    std::optional<Flips> flips{};
    /// The last sample lies far above the level.
    bool ends_high = false;
};

struct Detection {
    double threshold;
    /// The history's number of series. The more there are, the more evidence a change needs.
    std::size_t series;
};

/// `members` is the part of `cohort` that shares one metric.
std::vector<LineChanges> find_line_changes(std::span<const Member> members, const Cohort& cohort,
                                           const Detection& detection);

/// For a unit of work. NaN if they were not counted.
struct InstructionCounts {
    double before;
    double after;

    [[nodiscard]] bool differ() const;
};

/// Before the sample `first`, and at the sample `last`.
InstructionCounts instructions_around(const Member& member, std::size_t first, std::size_t last);

/// A row that has the counters of a sample of a series that is over the floor.
Row row_of(const NightValue& sample);

}  // namespace tare::harness
