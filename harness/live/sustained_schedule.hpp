#pragma once

#include <list>
#include <optional>

#include "harness/live/sustained_batch.hpp"

namespace tare::harness {

/// The time that sustained runs may still take.
struct TimeLeft {
    /// Until the whole comparison must end.
    double seconds;
    /// The part of that which the short pairs have yet to use.
    double owed_to_short_pairs;
    /// The user set no budget. Then a run that must be made is made, even if there is no time left.
    bool may_overrun;
};

struct NextPair {
    SustainedBatch* batch;
    /// How long the pair may take.
    double seconds;
};

/// Every batch gets a first pair before any gets a second. Absent if no more is wanted, or there
/// is no time for it.
std::optional<NextPair> next_sustained_pair(std::list<SustainedBatch>& batches,
                                            const TimeLeft& left);

}  // namespace tare::harness
