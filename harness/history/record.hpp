#pragma once

#include <string>
#include <vector>

#include "harness/history/date.hpp"
#include "harness/runs/run.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {

/// One metric of one benchmark in one run.
struct Point {
    std::string metric;
    double plain;
    /// What is judged, with its 95% interval: the paired ratio if the metric has one.
    Estimate value;
};

struct RecordRow {
    /// Without its counters.
    Entry entry;
    /// An overhead is a point only if the counters lack its floor or its baseline.
    std::vector<Point> points;
    /// For tare's own rows, a pooled value or NaN for each of the record's counters.
    std::vector<double> counters;
};

/// What a history keeps of one run.
struct Record {
    std::string commit;  ///< Empty if it is not known.
    Date date;           ///< Its place in the history.
    Date measured;
    std::string machine;
    Context context;
    std::vector<RecordRow> rows;
    /// The names of the rows' counters, in rising order.
    std::vector<std::string> counters{};

    /// NaN if the row has no such counter.
    [[nodiscard]] double counter_of(const RecordRow& row, const Counter& wanted) const;
    /// Moves the counters out of the rows' entries, into the compact form that a record keeps.
    void pack_counters();
    /// With its counters and its time.
    [[nodiscard]] Entry entry_of(const RecordRow& row) const;
};

/// Pools the processes of one run. An empty `commit` or `date` is taken from their context. Throws
/// std::runtime_error for a bad one, or if the processes are of different machines.
Record make_record(const std::vector<Results>& processes, const std::string& commit,
                   const std::string& date);

/// Throws std::runtime_error unless it is empty, or safe in a file's name and in a link.
void check_commit(const std::string& commit);

}  // namespace tare::harness
