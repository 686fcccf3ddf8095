#pragma once

#include <string>

#include "harness/judge/comparison.hpp"

namespace tare::harness {

/// The two sentences of a comparison's first line. The second is empty if every row changed.
std::string verdict_line(const Comparison& comparison, std::size_t broken_budgets, bool is_strict);
std::string what_could_be_missed(const Comparison& comparison);

/// For a comparison in which no row was judged: the cause, from its first row that gives one.
std::string why_nothing_compared(const Comparison& comparison);

}  // namespace tare::harness
