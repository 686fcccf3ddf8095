#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/analysis/overview/call_timeline.hpp"
#include "profiler/analysis/overview/lane.hpp"
#include "profiler/analysis/overview/latency.hpp"
#include "profiler/analysis/overview/survey.hpp"
#include "profiler/analysis/slowest.hpp"

namespace tare::detail {

/// One important name, from close up.
struct NameOverview {
    NameId name;
    Latency latency;
    /// It has at least one call, and of the facts only `kept_slow`.
    Slowest slowest{};
    std::vector<CallTimeline> timelines{};  ///< For each of its slowest calls.
};

/// A counter over a whole run.
struct CounterOverview {
    std::string name;
    std::string rank;
    std::vector<CounterTotals> columns;
};

/// A run in as much detail as a person can see, however many ranges it has.
struct Overview {
    static constexpr std::size_t most_names = 40;
    static constexpr std::size_t most_lanes = 2048;
    static constexpr std::size_t most_main_lanes = 16;
    static constexpr std::size_t most_counters = 32;
    static constexpr std::size_t most_timeline_blocks = 50'000;

    /// That of the main lanes and the counters.
    TimeAxis axis;
    /// In the order of the trace. A sampled thread has none.
    std::vector<Lane> lanes{};
    std::size_t lanes_left_out = 0;
    std::vector<CounterOverview> counters{};
    std::vector<NameOverview> names{};
};

/// Reads the trace a second time. That also gives the survey's rows their quantiles, and adds to
/// its names.
Overview overview_of(const TraceSource& trace, Survey& survey);

}  // namespace tare::detail
