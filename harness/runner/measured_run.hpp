#pragma once

#include <map>
#include <span>
#include <string>

#include "harness/measure/family.hpp"
#include "harness/runner/flags.hpp"
#include "harness/runs/run.hpp"

namespace tare::harness {

/// Instructions for a unit of work, by the row's name. Empty if they were not counted.
using Instructions = std::map<std::string, double>;

/// Measures the rows, a family at a time. Each row gets its entries: one for each repetition, with
/// every counter. If it fails in one repetition, all of its entries say so.
std::vector<Repetitions> measure_rows(std::span<const RowSpec> rows, const Flags& flags,
                                      const Instructions& instructions);

}  // namespace tare::harness
