#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/lengths.hpp"
#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// Finds the quantiles of a summary's rows by name, to the three digits that a table shows. Exact
/// quantiles of all names, as a summary has them, may take memory for every call.
class RowQuantiles {
public:
    /// The rows must outlive this.
    RowQuantiles(std::vector<SummaryRow>& rows, PlainNames& names) {
        for (SummaryRow& row : rows) {
            if (row.has_quantiles && row.calls > 1) {
                Times& shown = row.corrected ? *row.corrected : row.measured;
                grown_to(by_name_, names.id_of(row.name)) = &rows_.emplace_back(Row{shown});
            }
        }
    }

    void add(NameId name, std::int64_t length_ns) {
        if (Row* const row = name < by_name_.size() ? by_name_[name] : nullptr) {
            row->lengths.add(to_three_digits(std::max<std::int64_t>(0, length_ns)));
            ++row->calls;
        }
    }

    /// Sets them in the times that each row shows.
    void finish() && {
        for (auto& [times, lengths, calls] : rows_) {
            times.p50_ns = std::min(times.max_ns, lengths.percentile(50, calls));
            times.p99_ns = std::min(times.max_ns, lengths.percentile(99, calls));
        }
    }

private:
    struct Row {
        Times& times;
        Lengths lengths{};
        std::uint64_t calls = 0;
    };

    /// Gives one value to all the lengths between two multiples of half a unit of the third digit.
    /// So they keep their order, and a table rounds each as it would have.
    static std::int64_t to_three_digits(std::int64_t length_ns) {
        if (length_ns < 1000) [[likely]] {
            return length_ns;
        }
        std::int64_t half_unit = 5;
        for (std::int64_t leading = length_ns; leading >= 10'000; leading /= 10) {
            half_unit *= 10;
        }
        const std::int64_t rest = length_ns % half_unit;
        return rest == 0 ? length_ns : length_ns - rest + 1;
    }

    std::deque<Row> rows_;
    std::vector<Row*> by_name_;
};

}  // namespace tare::detail
