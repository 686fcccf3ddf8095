#pragma once

#include <string>

#include <fmt/format.h>

#include "harness/stats/estimate.hpp"

/// The notes of a row whose mean cost is not what most of its samples show. A benchmark has short
/// samples and sustained runs. A command has typical runs, and the mean of all.
namespace tare::harness {

/// For a row that is judged by its means. `has_bursts` is false if its first iterations are slow.
inline std::string note_on_means(bool has_bursts, double steady_change, bool is_command) {
    return fmt::format("{}, so the figures are the means of {} changed by {:+.1f}%.",
                       has_bursts ? "the cost comes in bursts" : "the first iterations are slow",
                       is_command ? "all runs. Typical runs" : "sustained runs. Short samples",
                       100 * steady_change);
}

/// For a row whose means are too rough for a verdict, and which is slower between the bursts.
inline std::string note_on_steady_change(const Estimate& change_of_means, bool is_command) {
    return fmt::format(
        "{} are slower, and the change is what that adds to the mean. {} runs, which also hold the "
        "costs that come in bursts, changed by {:+.0f}% to {:+.0f}%.",
        is_command ? "typical runs" : "short samples", is_command ? "All" : "Sustained",
        100 * change_of_means.low, 100 * change_of_means.high);
}

}  // namespace tare::harness
