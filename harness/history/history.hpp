#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/history/store.hpp"
#include "harness/judge/metric.hpp"

namespace tare::harness {

/// The runs of one commit on one day, and those that measured it again after other commits.
struct Night {
    std::string commit;
    Date date;
    Date measured;
};

struct NightValue {
    std::size_t night;
    /// In the metric's own unit.
    double plain;
    /// What is judged.
    Estimate value;
    // Only in a series that is over the floor. The last two are for a unit of work.
    float floor_ns = 0;
    float baseline_ns = 0;
    float instructions = 0;  ///< NaN if they were not counted.
};

/// What one machine measured, in order.
struct Line {
    std::size_t machine;
    std::vector<NightValue> samples;
};

/// One benchmark by one metric.
struct Series {
    std::string name;
    std::string benchmark;
    Metric metric;
    /// Runs that share a benchmark are of one program.
    std::size_t program = 0;
    /// Its values are overheads in floors. If a record lacks the floor, the series has the metric's
    /// paired ratio instead.
    bool is_over_floor = false;
    bool is_retired = false;
    std::vector<Line> lines{};
};

struct DistrustedRun {
    std::size_t night;
    std::size_t machine;
    std::string why;
};

/// Rows of one run, to be shown as tables.
struct RunTables {
    std::size_t machine;
    Run run;
};

struct History {
    std::vector<Night> nights{};
    /// In the order in which they first measured, so that a new night changes no machine's place.
    std::vector<std::string> machines{};
    /// Each program's newest night.
    std::vector<std::size_t> newest_nights{};
    /// Sorted by name. Series that have always been zero are left out.
    std::vector<Series> series{};
    std::vector<Acceptance> acceptances{};
    /// Newest first. Their times are in no series.
    std::vector<DistrustedRun> distrusted{};
    /// Each current family's rows, from the newest run that has it on each machine. The newest run
    /// is first.
    std::vector<RunTables> tables{};
    /// What budgets are checked on: the newest run of bench_profiler, or else of any program.
    Results newest{};
    std::size_t newest_machine = 0;
    std::vector<std::string> warnings{};
};

/// Gathers records, and keeps only what a History needs of each. They come either commit by commit,
/// with the commits in any order, or by date.
class HistoryBuilder {
public:
    HistoryBuilder();
    ~HistoryBuilder();

    void add(Record record);
    /// Needs at least one record.
    History finish() &&;

private:
    class Gathered;
    std::unique_ptr<Gathered> gathered_;
};

/// Throws std::runtime_error if the store has no record.
History load_history(const Store& store);

}  // namespace tare::harness
