#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/call_totals.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {

/// Sums up the values of a trace's counters. All the threads of a rank share a counter.
class CounterRows {
public:
    void add(const Span& mark, const std::string& rank) {
        add(mark.name, mark.value, mark.start_ns, rank);
    }

    void add(const CounterTotals& values, const std::string& rank) {
        totals_of(values.name, rank).add(values);
    }

    /// For another tool's counter event.
    void add_each_series(const Span& event, const std::string& rank) {
        for_each_series(event, [&](std::string_view name, double value) {
            add(name, value, event.start_ns, rank);
        });
    }

    std::vector<CounterRow> rows() && {
        std::vector<CounterRow> rows;
        for (auto& [name, ranks] : tallies_) {
            for (const auto& [rank, own] : ranks) {
                rows.push_back({name, rank, own.values, own.min, own.max, own.last});
            }
        }
        return rows;
    }

private:
    CounterTotals& totals_of(std::string_view name, const std::string& rank) {
        auto ranks = tallies_.find(name);
        if (ranks == tallies_.end()) {
            ranks = tallies_.try_emplace(std::string{name}).first;
        }
        return ranks->second[rank];
    }

    void add(std::string_view name, double value, std::int64_t at_ns, const std::string& rank) {
        totals_of(name, rank).add({"", 1, value, value, value, at_ns});
    }

    std::map<std::string, std::map<std::string, CounterTotals, NaturalOrder>, std::less<>> tallies_;
};

}  // namespace tare::detail
