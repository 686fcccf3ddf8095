#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/history/store.hpp"
#include "harness/judge/metric.hpp"

namespace tare::harness {

/// The runs of one commit on one day.
struct Night {
    std::string commit;
    Date date;
    Date measured;
};

struct NightValue {
    std::size_t night;
    double plain;
    Estimate value;
};

/// What one machine measured, in order.
struct Line {
    std::size_t machine;
    std::vector<NightValue> samples;
};

/// One benchmark by one metric.
struct Series {
    std::string name;
    Metric metric;
    std::vector<Line> lines{};
    bool is_retired = false;
};

struct History {
    std::vector<Night> nights;
    std::vector<std::string> machines;
    /// By name, less those that have only ever been zero.
    std::vector<Series> series;
    std::vector<Acceptance> acceptances;
    /// The newest run of bench_profiler.
    std::optional<Run> latest;
    std::vector<std::string> warnings;
};

/// Holds one record at a time. Throws std::runtime_error if there is none.
History load_history(const Store& store);

}  // namespace tare::harness
