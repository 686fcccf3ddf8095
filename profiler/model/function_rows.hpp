#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "profiler/model/function_stack.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Sums up function samples by the function that was running.
class FunctionRows {
public:
    void add(const Span& sample) {
        const std::string_view function = innermost_function(sample.name);
        FunctionTime& row = rows_[function];
        ++row.samples;
        add_to(row.self_ns, sampled_ns(sample));
    }

    void add(FunctionRows more) {
        if (more.rows_.size() > rows_.size()) {
            rows_.swap(more.rows_);
        }
        for (const auto& [function, other] : more.rows_) {
            FunctionTime& row = rows_[function];
            row.samples += other.samples;
            add_to(row.self_ns, other.self_ns);
        }
    }

    /// The longest first.
    [[nodiscard]] std::vector<FunctionTime> longest(std::size_t most) const {
        std::vector<FunctionTime> rows;
        rows.reserve(rows_.size());
        for (const auto& [function, row] : rows_) {
            rows.emplace_back(row).function = function;
        }
        std::ranges::stable_sort(rows, std::greater{}, &FunctionTime::self_ns);
        rows.resize(std::min(most, rows.size()));
        return rows;
    }

private:
    std::map<std::string_view, FunctionTime> rows_;
};

}  // namespace tare::detail
