#pragma once

#include <map>
#include <vector>

#include "profiler/analysis/overview/overview.hpp"

namespace tare::detail {

/// An overview with room for all that a survey has found to be worth showing, and nothing in it.
struct OverviewPlan {
    /// Indexes of the overview's lanes.
    struct Lanes {
        std::optional<std::size_t> of_ranges;
        std::optional<std::size_t> of_transfers;
    };

    Overview overview;
    std::map<ThreadKey, Lanes> lanes{};
};

OverviewPlan plan_overview(Survey& survey);

}  // namespace tare::detail
