#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "harness/history/record.hpp"

namespace tare::harness {

/// Keeps, of the records that it is offered, only those that are the newest of some family.
class NewestRuns {
public:
    void offer(Record record);

    /// See History::tables. A record that cannot be shown as tables adds to `warnings`.
    [[nodiscard]] std::vector<Run> tables(const std::set<std::string>& retired_benchmarks,
                                          std::vector<std::string>& warnings) const;
    /// See History::newest.
    [[nodiscard]] Results newest() const;

private:
    using Shared = std::shared_ptr<const Record>;

    /// Those that hold tables, newest first.
    [[nodiscard]] std::vector<Shared> with_tables() const;

    Shared newest_;
    std::map<std::string, Shared> by_family_;
};

}  // namespace tare::harness
