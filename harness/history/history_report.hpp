#pragma once

#include <string>
#include <vector>

#include "harness/history/review.hpp"
#include "profiler/render/table.hpp"

/// A history's report, and the sentences that its site shares.
namespace tare::harness {

// The words that the terminal and the site both use of a history.

/// "1 night", "2 nights".
std::string counted(std::size_t count, const char* noun);

/// A hash's first digits, or the day if there is no commit.
std::string short_commit(const Night& night);

/// A series' name for people.
std::string title_of(const Series& series);

/// How many causes are open, and the worst: what, by how much, since when and on which machine.
std::string verdict_of(const Review& review);

/// The verdict's caveats: broken budgets, and a lasting slowdown that was attributed to the
/// machine. Empty if there is neither.
std::string limits_of(const Review& review);

/// How much history there is.
std::string extent_of(const History& history);

std::string names_of(const History& history, const std::vector<std::size_t>& machines);

/// " on NAME", or nothing in a history of one machine.
std::string on_machine(const History& history, std::size_t machine);

/// "+40.0%"; or "+5.00 ns" if the level before was next to nothing.
std::string change_of(const Finding& finding);
/// The same for what later changes have left of it.
std::string remainder_of(const Finding& finding);

/// "20.0 ns to 32.0 ns". Empty if the finding has no such figures.
std::string levels_of(const Finding& finding);

/// For a change in a machine, or an unstable series.
std::string sentences_on(const History& history, const Finding& finding);

/// Without a capital, as warnings are.
std::string sentence_on(const History& history, const DistrustedRun& run);

/// A table for each open cause, and a row or a sentence for each of the others.
Report make_report(const Review& review);

/// A row for each finding.
Table make_records(const Review& review);

/// The review's warnings, and one for each distrusted run.
std::vector<std::string> warnings_of(const Review& review);

}  // namespace tare::harness
