#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/base/plain_text.hpp"
#include "profiler/model/viewer_events.hpp"

namespace tare::detail {

/// Sums up the values of a trace's counters. All the threads of a rank share a counter.
class CounterRows {
public:
    void add(const Span& mark, const std::string& rank) {
        add(mark.name, mark.counter_value, mark.start_ns, rank);
    }

    /// Each number in another tool's counter event is the value of a counter of its own.
    void add_each_series(const Span& event, const std::string& rank) {
        std::string name{event.name};
        if (const Argument* const id = find_argument(event.details->members, "id")) {
            name.append(" ").append(id->text());
        }
        for (const Argument& series : event.details->arguments) {
            if (const std::optional<double> value = series_value(series)) {
                add(series.key == "value" ? name : name + " " + series.key, *value, event.start_ns,
                    rank);
            }
        }
    }

    std::vector<CounterRow> rows() && {
        std::vector<CounterRow> rows;
        for (auto& [name, ranks] : tallies_) {
            for (auto& [rank, tally] : ranks) {
                CounterRow& row = rows.emplace_back(std::move(tally.row));
                row.name = name;
                row.rank = rank;
            }
        }
        return rows;
    }

private:
    struct Tally {
        CounterRow row;
        std::int64_t last_ns = 0;
    };

    void add(std::string_view name, double value, std::int64_t at_ns, const std::string& rank) {
        auto ranks = tallies_.find(name);
        if (ranks == tallies_.end()) {
            ranks = tallies_.try_emplace(std::string{name}).first;
        }
        auto& [row, last_ns] = ranks->second[rank];
        row.min = row.values > 0 ? std::min(row.min, value) : value;
        row.max = row.values > 0 ? std::max(row.max, value) : value;
        ++row.values;
        if (at_ns >= last_ns) {
            last_ns = at_ns;
            row.last = value;
        }
    }

    std::map<std::string, std::map<std::string, Tally, NaturalOrder>, std::less<>> tallies_;
};

}  // namespace tare::detail
