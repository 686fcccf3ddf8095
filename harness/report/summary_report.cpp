#include "harness/report/summary_report.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "harness/report/quantity.hpp"
#include "harness/report/trace_columns.hpp"
#include "profiler/analysis/straggler.hpp"

namespace tare::harness {
namespace {

/// Of a sum.
std::int64_t error_in(const TimeField& field, const SamplingError& error) {
    return field.member == &Times::total_ns ? error.total_ns : error.self_ns;
}

void add_device_columns(Table& table, const Summary& summary, std::size_t limit) {
    const TimeUnit unit = time_unit_for(summary.total.device.total_ns);
    const std::string group = fmt::format("device {}", unit.name);
    const std::size_t first = table.columns.size();
    table.columns.insert(table.columns.end(), {{"total", group, 3}, {"self", group, 3}});
    const bool shows_transfers = has_transfers(summary);
    if (shows_transfers) {
        table.columns.push_back({"copying", group, 3});
    }
    const std::span<const SummaryRow> rows = first_rows(summary, limit);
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
                     has_ratio ? Cell{static_cast<double>(summary.rows[index].measured.self_ns) /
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
    explicit TimeColumns(const Summary& summary) : summary_{summary} {
        std::int64_t longest_ns = 0;
        bool has_short_calls = false;
        for (const SummaryRow& row : summary.rows) {
            longest_ns = std::max({longest_ns, row.measured.max_ns, row.measured.mean_ns});
            has_short_calls = has_short_calls || row.measured.mean_ns < 100'000;
        }
        // An asynchronous span is no part of the total.
        sum_unit_ = time_unit_for(std::max(summary.total.measured.total_ns, longest_ns));
        // Single calls stay in µs for as long as they can: most are far shorter than the longest.
        call_unit_ = time_unit_for(has_short_calls ? 0 : longest_ns / 1000);
        const auto is_sampled = [](const SummaryRow& row) { return row.error.has_value(); };
        if (summary.sampling && std::ranges::all_of(summary.rows, is_sampled)) {
            fields_ = fields_.first(3);
        }
    }

    void add_headings(std::vector<Column>& columns) const {
        for (const TimeField& field : fields_) {
            const std::string heading = fmt::format("{} {}", field.name, unit_of(field).name);
            if (summary_.total.corrected) {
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
        for (const TimeField& field : fields_.first(&row == &summary_.total ? 2 : fields_.size())) {
            const TimeUnit unit = unit_of(field);
            if (row.corrected) {
                cells.push_back(unit.cell((*row.corrected).*field.member));
            }
            cells.push_back(is_known(field, row) ? unit.cell(row.measured.*field.member) : Cell{});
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
    TimeUnit sum_unit_{};
    TimeUnit call_unit_{};
    std::span<const TimeField> fields_{time_fields};
};

void add_source_column(Table& table, std::span<const SummaryRow> rows) {
    table.columns.push_back({.heading = "source", .may_shrink = true});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        table.rows[index].cells.emplace_back(source_text(rows[index]));
    }
}

Table summary_table(const Summary& summary, GroupBy by, std::size_t limit) {
    const TimeColumns times{summary};
    Table table{"", {{.heading = "name", .may_shrink = true}}};
    if (detail_heading(by) != nullptr) {
        table.columns.push_back({.heading = detail_heading(by), .may_shrink = true});
    }
    table.columns.insert(table.columns.end(), {{"calls"}, {"self %", "", 1}});
    times.add_headings(table.columns);

    const auto add_row = [&](const SummaryRow& row) {
        std::vector<Cell> cells{indented(row)};
        if (detail_heading(by) != nullptr) {
            cells.push_back(detail_cell(row, by));
        }
        cells.emplace_back(count(row.calls));
        cells.emplace_back(100 * static_cast<double>(row.measured.self_ns) /
                           static_cast<double>(summary.total.measured.self_ns));
        times.add_cells(row, cells);
        table.rows.push_back({std::move(cells)});
    };
    const std::span<const SummaryRow> rows = first_rows(summary, limit);
    std::ranges::for_each(rows, add_row);
    add_row(summary.total);
    if (has_device_time(summary) || has_transfers(summary)) {
        add_device_columns(table, summary, limit);
    }
    if (by == GroupBy::rank) {
        add_ratio_column(table, summary);
    }
    // With intervals, the table is as wide as a terminal already.
    if (!summary.total.corrected && has_sources(rows)) {
        add_source_column(table, rows);
    }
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

std::string cost_note(const Summary& summary) {
    if (const std::optional<Sampling>& sampling = summary.sampling) {
        return fmt::format(
            "This profile was sampled, {} times. Calls are exact. Times are estimates, and ± is "
            "their error at 95% confidence.",
            sampling->samples);
    }
    if (!summary.range_cost_ns) {
        return "This trace does not say what its profiler cost, so its times are as they were "
               "recorded.";
    }
    const double most_ns = *summary.range_cost_ns * static_cast<double>(summary.total.calls);
    const auto all_ns =
        static_cast<double>(std::max<std::int64_t>(1, summary.total.measured.self_ns));
    return fmt::format(
        "Up to {}% of the total may be the profiler's own, at {} ns a range. Clock reads overlap "
        "with real work, so it is usually less. {}",
        format_figure(100 * std::min(1.0, most_ns / all_ns)), format_figure(*summary.range_cost_ns),
        summary.total.corrected ? "Each time runs from fully corrected to uncorrected."
                                : "--intervals shows what that leaves of each time.");
}

}  // namespace

Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    Report report;
    report.tables = {summary_table(summary, options.group_by, limit)};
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
            "one that waits may stand out too.");
    }
    if (summary.rows.size() > limit) {
        report.notes.push_back(fmt::format(
            "These are {} of {} rows, and the total is of them all. --limit 0 shows every row.",
            limit, summary.rows.size()));
    }
    if (const auto time_ns = static_cast<double>(summary.unrecorded_ns); time_ns > 0) {
        report.tables.front().sentences.push_back(fmt::format(
            "Not recorded: {} more, {}% of the time in ranges. The ranges inside were dropped "
            "then, so it is in no row's self time.",
            unit_for("self_ns", time_ns).format(time_ns),
            format_figure(100 * time_ns /
                          (time_ns + static_cast<double>(summary.total.measured.self_ns)))));
    }
    report.notes.push_back(summary.rows.empty() ? "The trace holds no range." : cost_note(summary));
    report.warnings = warnings_of(summary);
    return report;
}

}  // namespace tare::harness
