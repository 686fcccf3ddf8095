#pragma once

#include <string>
#include <vector>

#include "harness/history/findings.hpp"

namespace tare::harness {

struct GraphOptions {
    /// Beyond this many, neighbouring nights share a point. Those across a change never do.
    std::size_t most_points;
    bool stands_alone;
    /// Such as https://github.com/owner/name. If empty, there are no links.
    std::string repository;
};

/// Every machine's line with its band, and `findings`, which are this series'.
std::string series_graph(const History& history, const Series& series,
                         const std::vector<const Finding*>& findings, const GraphOptions& options);

/// What the graph's values are.
std::string measure_of(const Series& series);

/// `markup`, as a link to the commits that a finding came from, if there can be one.
std::string linked(const History& history, const Finding& finding, const std::string& repository,
                   const std::string& markup);

}  // namespace tare::harness
