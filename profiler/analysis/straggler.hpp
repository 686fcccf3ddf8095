#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tare/summary.hpp>

/// These take a summary that is grouped by rank.
namespace tare::detail {

/// For each row, the median self time of its name on the other ranks, where a rank that lacks the
/// name counts as 0. Empty if there is only one rank.
std::vector<double> self_time_of_others(const Summary& summary);

struct Straggler {
    std::string rank;
    std::string name;
    std::int64_t self_ns;
    double others_ns;
};

/// The row whose self time most exceeds the others', if it does so by a fifth of theirs and a
/// twentieth of all its rank's time. A row that is long because ranks wait for the straggler is
/// long on most of them, and so is not chosen, unless there are only two.
std::optional<Straggler> find_straggler(const Summary& summary);

}  // namespace tare::detail
