#pragma once

#include <string>

#include "harness/judge/judgement.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {

/// The columns of a scenario's table come in these sets.
enum ColumnSet : std::uint8_t {
    cost_columns = 1,    ///< The tie marks, the overhead and its interval.
    jitter_columns = 2,  ///< The times of single iterations.
    own_columns = 4,     ///< Counts, and what only this family measures.
    all_columns = cost_columns | jitter_columns | own_columns,
};

/// Whether a sample of the family is one whole pass. Such a family has no jitter columns.
bool is_timed_whole(const FamilyTables& family);

/// One family on one scenario, with a row for each variant.
Table scenario_table(const FamilyTables& family, const Group& group, ColumnSet columns);

/// What stands in place of the figures of a row that has none.
std::string remark_on(const Row& row);

}  // namespace tare::harness
