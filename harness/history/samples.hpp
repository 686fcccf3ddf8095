#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/history/history.hpp"

namespace tare::harness {

/// Where runs and machines belong, which is known only once every record has been read.
struct Places {
    std::vector<std::size_t> night_of_run;
    std::vector<std::size_t> of_machine;
};

/// One benchmark's values from every run, on their way to becoming its series.
class Samples {
public:
    /// Adds only the counts if the run is distrusted.
    void add(const Record& record, const RecordRow& row, std::size_t run, std::size_t machine,
             bool is_trusted);

    /// Adds to the history's series and warnings.
    void add_series(const std::string& benchmark, std::size_t program, bool is_retired,
                    const Places& places, History& history) &&;

private:
    /// Until add_series(), each NightValue's night is its run.
    using ByMachine = std::map<std::size_t, std::vector<NightValue>>;

    /// Moves `over_floor_` into the overhead's series.
    void add_overheads(bool in_floors);

    std::map<std::string, ByMachine> by_metric_;
    ByMachine over_floor_;
};

}  // namespace tare::harness
