#include "profiler/report/summary_report.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

#include <fmt/format.h>

#include "profiler/analysis/straggler.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

/// The sampling error of a summed time.
std::int64_t error_in(const TimeField& field, const SamplingError& error) {
    return field.member == &Times::total_ns ? error.total_ns : error.self_ns;
}

void add_device_columns(Table& table, const Summary& summary, std::span<const SummaryRow> rows) {
    const TimeUnit unit = time_unit_for(summary.total.device.total_ns);
    const std::string group = fmt::format("device {}", unit.name);
    const std::size_t first = table.columns.size();
    table.columns.insert(table.columns.end(), {{"total", group, 3}, {"self", group, 3}});
    const bool shows_transfers = has_transfers(summary);
    if (shows_transfers) {
        table.columns.push_back({"copying", group, 3});
    }
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        const SummaryRow& row = index < rows.size() ? rows[index] : summary.total;
        const DeviceTimes& times = row.device;
        std::vector<Cell>& cells = table.rows[index].cells;
        cells.resize(first);
        for (const std::int64_t time : {times.total_ns, times.self_ns}) {
            cells.push_back(times.calls > 0 ? unit.cell(time) : Cell{});
        }
        if (shows_transfers) {
            cells.push_back(row.transfer_ns > 0 ? unit.cell(row.transfer_ns) : Cell{});
        }
    }
}

void add_ratio_column(Table& table, const Summary& summary) {
    const std::vector<double> others = detail::self_time_of_others(summary);
    table.columns.insert(table.columns.begin() + 2, {"self ×others"});
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        const bool has_ratio =
            index + 1 < table.rows.size() && index < others.size() && others[index] > 0;
        std::vector<Cell>& cells = table.rows[index].cells;
        cells.insert(cells.begin() + 2,
                     has_ratio ? Cell{static_cast<double>(summary.rows[index].times().self_ns) /
                                      others[index]}
                               : Cell{});
    }
}

std::string straggler_verdict(const Summary& summary) {
    const std::optional<detail::Straggler> slow = detail::find_straggler(summary);
    if (!slow) {
        return detail::self_time_of_others(summary).empty() ? "" : "No rank stands out.";
    }
    const auto self_ns = static_cast<double>(slow->self_ns);
    const Unit unit = unit_for("self_ns", self_ns);
    return fmt::format(
        "The likely straggler is {}: it spent {} in {}, against a median of {} on the others.",
        detail::rank_title(slow->rank), unit.format(self_ns), shortened(slow->name, 60),
        unit.format(slow->others_ns));
}

Table devices_table(const Summary& summary) {
    const bool has_ranks = std::ranges::any_of(
        summary.devices, [](const DeviceKernels& each) { return !each.rank.empty(); });
    Table table{"Devices",
                {{"device"},
                 {"kernels"},
                 {"kernel ms", "", 3},
                 {"copies"},
                 {"copy ms", "", 3},
                 {"fills"},
                 {"fill ms", "", 3}}};
    const auto in_ms = [](std::int64_t time_ns) { return static_cast<double>(time_ns) / 1e6; };
    for (const DeviceKernels& each : summary.devices) {
        table.rows.push_back({{fmt::format("{}{}{}", each.device, has_ranks ? " of " : "",
                                           detail::rank_title(each.rank)),
                               count(each.kernels), in_ms(each.total_ns), count(each.copies),
                               in_ms(each.copy_ns), count(each.fills), in_ms(each.fill_ns)}});
    }
    return table;
}

/// Which of the times a table shows, and in which units.
class TimeColumns {
public:
    TimeColumns(const Summary& summary, bool has_intervals, GroupBy by)
        : summary_{summary}, has_intervals_{has_intervals} {
        std::int64_t longest_ns = 0;
        bool has_short_calls = false;
        for (const SummaryRow& row : summary.rows) {
            longest_ns = std::max({longest_ns, row.times().max_ns, row.times().mean_ns});
            has_short_calls = has_short_calls || row.times().mean_ns < 100'000;
        }
        // An asynchronous span is no part of the total.
        sum_unit_ = time_unit_for(std::max(summary.total.times().total_ns, longest_ns));
        // Single calls stay in µs for as long as they can: most are far shorter than the longest.
        call_unit_ = time_unit_for(has_short_calls ? 0 : longest_ns / 1000);
        const auto is_sampled = [](const SummaryRow& row) { return row.error.has_value(); };
        if (by == GroupBy::function) {
            fields_ = {time_fields[1]};
        } else if (summary.sampling && std::ranges::all_of(summary.rows, is_sampled)) {
            fields_.resize(3);
        } else if (summary.keeps_only_slow_calls) {
            std::erase_if(fields_, [&](const TimeField& field) {
                return std::ranges::none_of(
                    summary.rows, [&](const SummaryRow& row) { return is_known(field, row); });
            });
        }
    }

    void add_headings(std::vector<Column>& columns) const {
        for (const TimeField& field : fields_) {
            const std::string heading = fmt::format("{} {}", field.name, unit_of(field).name);
            if (has_intervals_) {
                columns.insert(columns.end(), {{"from", heading}, {"to", heading}});
            } else {
                columns.push_back({heading, "", 3});
            }
            if (summary_.sampling && field.is_sum) {
                columns.push_back({"±", "", 3});
            }
        }
    }

    void add_cells(const SummaryRow& row, std::vector<Cell>& cells) const {
        for (const TimeField& field : fields_) {
            if (&row == &summary_.total && !field.is_sum) {
                break;
            }
            const TimeUnit unit = unit_of(field);
            const auto add = [&](const Times& times) {
                cells.push_back(is_known(field, row) ? unit.cell(times.*field.member) : Cell{});
            };
            add(row.times());
            if (has_intervals_) {
                add(row.measured);
            }
            if (summary_.sampling && field.is_sum) {
                cells.push_back(row.error ? unit.cell(error_in(field, *row.error)) : Cell{});
            }
        }
    }

private:
    [[nodiscard]] TimeUnit unit_of(const TimeField& field) const {
        return field.is_sum ? sum_unit_ : call_unit_;
    }

    const Summary& summary_;
    bool has_intervals_;
    TimeUnit sum_unit_{};
    TimeUnit call_unit_{};
    std::vector<TimeField> fields_{time_fields.begin(), time_fields.end()};
};

void add_source_column(Table& table, std::span<const SummaryRow> rows) {
    table.columns.push_back({.heading = "source", .may_shrink = true});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        table.rows[index].cells.emplace_back(source_text(rows[index]));
    }
}

/// It follows the column of self %.
void add_doubt_column(Table& table, std::span<const SummaryRow> rows) {
    const auto place =
        std::ranges::find(table.columns, "self %", &Column::heading) + 1 - table.columns.begin();
    table.columns.insert(table.columns.begin() + place, {""});
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        std::vector<Cell>& cells = table.rows[index].cells;
        cells.emplace(
            cells.begin() + place,
            std::string{index < rows.size() && rows[index].is_within_uncertainty() ? doubt_mark
                                                                                   : ""});
    }
    table.sentences.emplace_back(doubt_note);
}

Table summary_table(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    const GroupBy by = options.group_by;
    const bool has_intervals = options.intervals && summary.total.corrected;
    const TimeColumns times{summary, has_intervals, by};
    Table table{"", {{.heading = "name", .may_shrink = true}}};
    if (detail_heading(by) != nullptr) {
        table.columns.push_back({.heading = detail_heading(by), .may_shrink = true});
    }
    table.columns.insert(table.columns.end(),
                         {{by == GroupBy::function ? "samples" : "calls"}, {"self %", "", 1}});
    // The column is left out where the machine has only taken a little from every row.
    const bool shows_off_cpu =
        !has_intervals &&
        std::ranges::any_of(first_rows(summary, limit), [&](const SummaryRow& row) {
            return row.off_cpu_ns > row.times().self_ns / 20 &&
                   row.off_cpu_ns > summary.total.times().self_ns / 1000;
        });
    if (shows_off_cpu) {
        table.columns.push_back({"off CPU %", "", 0});
    }
    times.add_headings(table.columns);

    const auto add_row = [&](const SummaryRow& row) {
        std::vector<Cell> cells{indented(row)};
        if (detail_heading(by) != nullptr) {
            cells.push_back(detail_cell(row, by));
        }
        cells.emplace_back(count(row.calls));
        cells.emplace_back(100 * static_cast<double>(row.times().self_ns) /
                           static_cast<double>(summary.total.times().self_ns));
        if (shows_off_cpu) {
            cells.emplace_back(percent(row.off_cpu_ns, row.times().self_ns));
        }
        times.add_cells(row, cells);
        table.rows.push_back({std::move(cells)});
    };
    const std::span<const SummaryRow> rows = first_rows(summary, limit);
    std::ranges::for_each(rows, add_row);
    add_row(summary.total);
    if (has_device_time(summary) || has_transfers(summary)) {
        add_device_columns(table, summary, rows);
    }
    if (by == GroupBy::rank) {
        add_ratio_column(table, summary);
    }
    // With intervals, the table is as wide as a terminal already.
    if (!has_intervals && by != GroupBy::function && has_sources(rows)) {
        add_source_column(table, rows);
    }
    if (std::ranges::any_of(rows, &SummaryRow::is_within_uncertainty)) {
        add_doubt_column(table, rows);
    }
    if (shows_off_cpu) {
        table.sentences.emplace_back(
            "off CPU %: the part of the self time in which the thread was blocked or preempted.");
    }
    std::ranges::copy(coverage_sentences(summary), std::back_inserter(table.sentences));
    return table;
}

/// Whole numbers, as most values are, keep every digit.
Cell counter_cell(double value) {
    return value == std::trunc(value) && std::abs(value) < 1e15
               ? Cell{static_cast<std::int64_t>(value)}
               : Cell{fmt::format("{:.4g}", value)};
}

Table counters_table(const Summary& summary, std::size_t limit) {
    const bool has_ranks = std::ranges::any_of(
        summary.counters, [](const CounterRow& row) { return !row.rank.empty(); });
    Table table{"Counters", {{.heading = "name", .may_shrink = true}, {"values"}}};
    for (const char* const heading : {"min", "max", "last"}) {
        table.columns.push_back({.heading = heading, .goes_right = true});
    }
    for (const CounterRow& row :
         std::span{summary.counters}.first(std::min(limit, summary.counters.size()))) {
        table.rows.push_back(
            {{has_ranks ? row.name + " of " + detail::rank_title(row.rank) : row.name,
              count(row.values), counter_cell(row.min), counter_cell(row.max),
              counter_cell(row.last)}});
    }
    if (summary.counters.size() > limit) {
        table.title += fmt::format(": {} of {}", limit, summary.counters.size());
    }
    return table;
}

}  // namespace

Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    Report report;
    report.tables = {summary_table(summary, options, limit)};
    if (Table threads = threads_table(summary, limit); !threads.rows.empty()) {
        report.tables.push_back(std::move(threads));
    }
    if (Table outside = outside_functions_table(summary); !outside.rows.empty()) {
        report.tables.push_back(std::move(outside));
    }
    if (summary.has_functions && options.group_by != GroupBy::function) {
        report.notes.emplace_back(
            "tare summary --group-by function lists the native functions inside each range.");
    }
    if (!summary.devices.empty()) {
        report.tables.push_back(devices_table(summary));
    }
    if (!summary.counters.empty()) {
        report.tables.push_back(counters_table(summary, limit));
    }
    if (options.group_by == GroupBy::rank) {
        report.verdict = straggler_verdict(summary);
        report.notes.emplace_back(
            "self ×others: the self time over its median on the other ranks. With two ranks, the "
            "waiting rank may stand out too.");
    }
    if (const std::size_t rows = summary.rows.size() + summary.rows_left_out; rows > limit) {
        report.notes.push_back(fmt::format(
            "These are {} of {} rows, and the total covers all rows. --limit 0 shows every row.",
            limit, rows));
    }
    report.notes.push_back(summary.rows.empty() ? "The trace holds no range."
                                                : cost_note(summary, options));
    report.warnings = warnings_of(summary);
    return report;
}

}  // namespace tare::cli
