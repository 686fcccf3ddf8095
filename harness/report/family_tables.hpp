#pragma once

#include <string>
#include <vector>

#include "harness/judge/judgement.hpp"
#include "profiler/render/table.hpp"

/// The tables and the conclusions that a run's report has for one family.
namespace tare::harness {

/// A family's overheads, variants down and scenarios across, each with its interval and tie marks.
/// There is more than one table only if the scenarios do not fit the width of a terminal.
std::vector<Table> overhead_tables(const FamilyTables& family);

/// The columns of a scenario's table come in these sets.
enum ColumnSet : std::uint8_t {
    cost_columns = 1,    ///< The tie marks, the overhead and its interval.
    jitter_columns = 2,  ///< The times of single iterations.
    own_columns = 4,     ///< Counts, and what only this family measures.
    all_but_jitter_columns = cost_columns | own_columns,
    all_columns = all_but_jitter_columns | jitter_columns,
};

/// Whether a sample of the family is one whole pass. Such a family has no jitter columns.
bool is_timed_whole(const FamilyTables& family);

/// One family on one scenario, with a row for each variant.
Table scenario_table(const FamilyTables& family, const Group& group, ColumnSet columns);

/// What stands in place of the figures of a row that has none.
std::string remark_on(const Row& row);

// What is shown of a family whose rows are scored by how far they distort a profile.

/// Variants down and scenarios across.
Table misattribution_table(const FamilyTables& family);
/// How far the sum of each profile is from the time with no profiler.
Table total_error_table(const FamilyTables& family);

/// Which variant is the most right, and what the others that are worth choosing trade for their
/// cost.
std::vector<std::string> accuracy_conclusions(const FamilyTables& family);

// Cheap is not good if it is wrong: a clock is judged by its worst profile, and then by its cost.

/// Where the clock's profile is most wrong. Empty if none was scored.
std::string worst_workload_of(const ClockFacts& clock);

/// Names the cheapest clock that is right, and says what the cheaper ones get wrong. Empty if the
/// family has no clock that was scored on several workloads.
std::vector<std::string> clock_recommendation(const FamilyTables& family, const Group& featured);

/// Names the clocks that are not ranked, because they tick too seldom.
std::vector<std::string> coarse_clock_notes(const FamilyTables& family);

/// The scenario that stands for the family: `deep_wide`, or else the first real model, or else the
/// first of all. Scenarios with a measured row are preferred.
const Group& featured_group(const FamilyTables& family);

/// What a family of self-checks found. Empty for any other, whose variants are rivals.
std::string outcome_of_checks(const FamilyTables& family);

/// What the family's figures come to, in a few sentences: which contender is cheapest, by how much,
/// what ties, and how right each clock is.
std::vector<std::string> conclusions_of(const FamilyTables& family);

}  // namespace tare::harness
