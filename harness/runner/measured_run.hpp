#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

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

/// Hands rows that are measured already to Google Benchmark, which lists them, adds aggregates, and
/// writes its JSON and CSV. It cannot measure them itself, since it runs one row after another.
void publish(const std::vector<Repetitions>& rows, const Context& context, const Flags& flags);

}  // namespace tare::harness
