#pragma once

#include <string>
#include <vector>

#include "harness/report/table.hpp"

/// A table for programs to read: headings are keys, and figures are unrounded.
namespace tare::harness {

/// Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string render_csv(const Table& table);

using Facts = std::vector<std::pair<std::string, Cell>>;

/// Strict JSON: an object with `facts`, the rows under the key `list`, and `warnings`. An
/// unavailable figure is null.
std::string render_json(const Table& table, const std::vector<std::string>& warnings,
                        const Facts& facts = {}, std::string_view list = "rows",
                        const std::vector<NestedList>& other_lists = {});

}  // namespace tare::harness
