#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/model/summary_warnings.hpp"
#include "profiler/render/table.hpp"

/// What the reports on traces have in common.
namespace tare::cli {

struct TimeField {
    const char* name;
    std::int64_t Times::* member;
    bool is_sum;
};

inline constexpr std::array<TimeField, 6> time_fields{{{"total", &Times::total_ns, true},
                                                       {"self", &Times::self_ns, true},
                                                       {"mean", &Times::mean_ns, false},
                                                       {"p50", &Times::p50_ns, false},
                                                       {"p99", &Times::p99_ns, false},
                                                       {"max", &Times::max_ns, false}}};

/// Of the per-call statistics, a sampled row has only the mean, and a row of totals also the
/// maximum.
inline bool is_known(const TimeField& field, const SummaryRow& row) {
    return row.has_quantiles || field.is_sum || field.member == &Times::mean_ns ||
           (!row.error && field.member == &Times::max_ns);
}

struct TimeUnit {
    const char* name;
    double nanoseconds;

    [[nodiscard]] Cell cell(std::int64_t time_ns) const {
        return static_cast<double>(time_ns) / nanoseconds;
    }
};

/// The smallest unit in which `largest_ns` has at most four digits.
TimeUnit time_unit_for(std::int64_t largest_ns);

inline std::int64_t count(std::uint64_t number) { return static_cast<std::int64_t>(number); }

inline double percent(std::int64_t part_ns, std::int64_t whole_ns) {
    return 100 * static_cast<double>(part_ns) /
           static_cast<double>(std::max<std::int64_t>(1, whole_ns));
}

inline std::span<const SummaryRow> first_rows(const Summary& summary, std::size_t limit) {
    return std::span{summary.rows}.first(std::min(limit, summary.rows.size()));
}

/// What the correction took off the total.
inline std::int64_t overhead_of(const Summary& summary) {
    return summary.total.measured.self_ns - summary.total.times().self_ns;
}

/// With its unit, for a sentence.
std::string as_time(std::int64_t time_ns);

inline bool has_device_time(const Summary& summary) { return summary.total.device.calls > 0; }

inline bool has_transfers(const Summary& summary) {
    return std::ranges::any_of(summary.rows,
                               [](const SummaryRow& row) { return row.transfer_ns > 0; });
}

/// The row's name, indented by its depth in a tree.
std::string indented(const SummaryRow& row);

/// The column that tells rows of one name apart, or null if there is none.
const char* detail_heading(GroupBy by);
Cell detail_cell(const SummaryRow& row, GroupBy by);
/// A numeric cell if the rank is a number, and text otherwise.
Cell rank_cell(const std::string& rank);

bool has_sources(std::span<const SummaryRow> rows);
/// Such as "parser.cpp:12", or "parser.cpp:12 +2" if two more call sites have the name.
std::string source_text(const SummaryRow& row);

NestedList function_records(std::string key, const std::vector<FunctionTime>& functions);
/// Each function's percentage is of `whole_ns`.
Table functions_table(std::string title, std::span<const FunctionTime> functions,
                      std::int64_t whole_ns);

using detail::warnings_of;

}  // namespace tare::cli
