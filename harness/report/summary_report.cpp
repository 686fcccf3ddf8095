#include "harness/report/summary_report.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include <fmt/format.h>

#include "harness/report/quantity.hpp"
#include "profiler/trace/straggler.hpp"
#include "profiler/trace/summarize.hpp"

namespace tare::harness {
namespace {

struct TimeField {
    const char* name;
    std::int64_t Times::* member;
    bool is_sum;
};

constexpr std::array<TimeField, 6> time_fields{{{"total", &Times::total_ns, true},
                                                {"self", &Times::self_ns, true},
                                                {"mean", &Times::mean_ns, false},
                                                {"p50", &Times::p50_ns, false},
                                                {"p99", &Times::p99_ns, false},
                                                {"max", &Times::max_ns, false}}};

struct TimeUnit {
    const char* name;
    double nanoseconds;
};

/// The smallest in which `largest_ns` has at most four digits.
TimeUnit time_unit_for(std::int64_t largest_ns) {
    if (largest_ns < 10'000'000) {
        return {"µs", 1e3};
    }
    return largest_ns < 10'000'000'000 ? TimeUnit{"ms", 1e6} : TimeUnit{"s", 1e9};
}

std::int64_t count(std::uint64_t number) { return static_cast<std::int64_t>(number); }

std::span<const SummaryRow> first_rows(const Summary& summary, std::size_t limit) {
    return std::span{summary.rows}.first(std::min(limit, summary.rows.size()));
}

std::string indented(const SummaryRow& row) {
    constexpr std::size_t deepest_drawn = 12;
    std::string text;
    for (std::size_t level = 0; level < std::min(row.depth, deepest_drawn); ++level) {
        text += "· ";
    }
    return text + (row.depth > deepest_drawn ? fmt::format("({}) ", row.depth) : "") + row.name;
}

/// The column that tells rows of one name apart, if there is one.
const char* detail_heading(GroupBy by) {
    return std::array<const char*, 5>{nullptr, "shape", "thread", nullptr, "rank"}.at(
        static_cast<std::size_t>(by));
}

/// A number if it is one.
Cell rank_cell(const std::string& rank) {
    std::int64_t number = 0;
    const bool fits =
        std::from_chars(rank.data(), rank.data() + rank.size(), number).ec == std::errc{};
    return fits && detail::is_number(rank) ? Cell{number} : Cell{rank};
}

Cell detail_cell(const SummaryRow& row, GroupBy by) {
    return by == GroupBy::rank ? rank_cell(row.rank) : Cell{row.*detail::detail_of(by)};
}

bool has_device_time(const Summary& summary) { return summary.total.device.calls > 0; }

void add_device_columns(Table& table, const Summary& summary, std::size_t limit) {
    const TimeUnit unit = time_unit_for(summary.total.device.total_ns);
    const std::string group = fmt::format("device {}", unit.name);
    const std::size_t first = table.columns.size();
    table.columns.insert(table.columns.end(), {{"total", group, 3}, {"self", group, 3}});
    const std::span<const SummaryRow> rows = first_rows(summary, limit);
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        const DeviceTimes& times = (index < rows.size() ? rows[index] : summary.total).device;
        std::vector<Cell>& cells = table.rows[index].cells;
        cells.resize(first);
        for (const std::int64_t time : {times.total_ns, times.self_ns}) {
            cells.push_back(times.calls > 0 ? Cell{static_cast<double>(time) / unit.nanoseconds}
                                            : Cell{});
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
    Table table{"Kernels", {{"device"}, {"kernels"}, {"total ms", "", 3}}};
    for (const DeviceKernels& each : summary.devices) {
        table.rows.push_back({{fmt::format("{}{}{}", each.device, has_ranks ? " of " : "",
                                           detail::rank_title(each.rank)),
                               count(each.kernels), static_cast<double>(each.total_ns) / 1e6}});
    }
    return table;
}

Table summary_table(const Summary& summary, GroupBy by, std::size_t limit) {
    const bool intervals = summary.total.corrected.has_value();
    const TimeUnit sum_unit = time_unit_for(summary.total.measured.total_ns);
    // Single calls stay in µs for as long as they can: most are far shorter than the longest.
    std::int64_t longest_ns = 0;
    for (const SummaryRow& row : summary.rows) {
        longest_ns = std::max(longest_ns, row.measured.max_ns);
    }
    const TimeUnit call_unit = time_unit_for(longest_ns / 1000);
    const auto unit_of = [&](const TimeField& field) {
        return field.is_sum ? sum_unit : call_unit;
    };

    Table table{"", {{.heading = "name", .may_shrink = true}}};
    if (detail_heading(by) != nullptr) {
        table.columns.push_back({.heading = detail_heading(by), .may_shrink = true});
    }
    table.columns.insert(table.columns.end(), {{"calls"}, {"self %", "", 1}});
    for (const TimeField& field : time_fields) {
        const std::string heading = fmt::format("{} {}", field.name, unit_of(field).name);
        if (intervals) {
            table.columns.insert(table.columns.end(), {{"from", heading}, {"to", heading}});
        } else {
            table.columns.push_back({heading, "", 3});
        }
    }

    const auto add_row = [&](const SummaryRow& row) {
        std::vector<Cell> cells{indented(row)};
        if (detail_heading(by) != nullptr) {
            cells.push_back(detail_cell(row, by));
        }
        cells.emplace_back(count(row.calls));
        cells.emplace_back(100 * static_cast<double>(row.measured.self_ns) /
                           static_cast<double>(summary.total.measured.self_ns));
        for (const TimeField& field :
             std::span{time_fields}.first(&row == &summary.total ? 2 : time_fields.size())) {
            if (row.corrected) {
                cells.emplace_back(static_cast<double>((*row.corrected).*field.member) /
                                   unit_of(field).nanoseconds);
            }
            cells.emplace_back(static_cast<double>(row.measured.*field.member) /
                               unit_of(field).nanoseconds);
        }
        table.rows.push_back({std::move(cells)});
    };
    std::ranges::for_each(first_rows(summary, limit), add_row);
    add_row(summary.total);
    if (has_device_time(summary)) {
        add_device_columns(table, summary, limit);
    }
    if (by == GroupBy::rank) {
        add_ratio_column(table, summary);
    }
    return table;
}

std::string cost_note(const Summary& summary) {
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

std::vector<std::string> warnings_of(const Summary& summary) {
    std::vector<std::string> warnings;
    for (
        const auto& [number, what] :
        {std::pair{summary.dropped_ranges,
                   "ranges dropped at the memory limit (TARE_MEMORY_LIMIT), whose time is missing "
                   "or counts as their parents' own"},
         {summary.dropped_marks, "marks that found no room"},
         {summary.dropped_inputs, "ranges whose inputs found no room"},
         {summary.unfinished_ranges,
          "ranges with no end, which are counted up to the last moment that they can have lasted"},
         {summary.unmatched_ends,
          "ends with no range open, from a surplus pop or a range that began before the recording"},
         {summary.overlapping_ranges,
          "ranges that overlap another in part, and so are given no self time"},
         {summary.unresolved_device_ranges,
          "ranges whose device time could not be read, and is left out"},
         {summary.captured_device_ranges,
          "ranges on a stream that was being captured, which have no device time"},
         {summary.skipped_events, "events skipped, being malformed or neither ranges nor marks"}}) {
        if (number > 0) {
            warnings.push_back(fmt::format("{}: {}.", what, number));
        }
    }
    return warnings;
}

}  // namespace

Report make_report(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    Report report;
    report.tables = {summary_table(summary, options.group_by, limit)};
    if (!summary.devices.empty()) {
        report.tables.push_back(devices_table(summary));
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
    report.notes.push_back(summary.rows.empty() ? "The trace holds no range." : cost_note(summary));
    report.warnings = warnings_of(summary);
    return report;
}

Table make_records(const Summary& summary, const SummaryOptions& options, std::size_t limit) {
    const char* const detail =
        options.group_by == GroupBy::tree ? "depth" : detail_heading(options.group_by);
    Table table{"", {{"name"}}};
    if (detail != nullptr) {
        table.columns.push_back({detail});
    }
    table.columns.push_back({"calls"});
    for (const TimeField& field : time_fields) {
        table.columns.push_back({fmt::format("{}_ns", field.name)});
        if (options.intervals) {
            table.columns.push_back({fmt::format("corrected_{}_ns", field.name)});
        }
    }
    for (const SummaryRow& row : first_rows(summary, limit)) {
        std::vector<Cell>& cells = table.rows.emplace_back(TableRow{{row.name}}).cells;
        if (options.group_by == GroupBy::tree) {
            cells.emplace_back(count(row.depth));
        } else if (detail != nullptr) {
            cells.push_back(detail_cell(row, options.group_by));
        }
        cells.emplace_back(count(row.calls));
        for (const TimeField& field : time_fields) {
            cells.emplace_back(row.measured.*field.member);
            if (options.intervals) {
                Cell& cell = cells.emplace_back();
                if (const std::optional<Times> corrected = row.corrected) {
                    cell = (*corrected).*field.member;
                }
            }
        }
        if (has_device_time(summary)) {
            cells.insert(cells.end(),
                         {count(row.device.calls), row.device.total_ns, row.device.self_ns});
        }
    }
    if (has_device_time(summary)) {
        table.columns.insert(table.columns.end(),
                             {{"device_calls"}, {"device_total_ns"}, {"device_self_ns"}});
    }
    return table;
}

Facts facts_of(const Summary& summary, const SummaryOptions& options) {
    Facts facts{{"calls", count(summary.total.calls)},
                {"total_ns", summary.total.measured.total_ns},
                {"range_cost_ns", summary.range_cost_ns ? Cell{*summary.range_cost_ns} : Cell{}},
                {"dropped_ranges", count(summary.dropped_ranges)},
                {"dropped_marks", count(summary.dropped_marks)},
                {"dropped_inputs", count(summary.dropped_inputs)},
                {"unfinished_ranges", count(summary.unfinished_ranges)},
                {"unmatched_ends", count(summary.unmatched_ends)},
                {"overlapping_ranges", count(summary.overlapping_ranges)},
                {"skipped_events", count(summary.skipped_events)},
                {"unresolved_device_ranges", count(summary.unresolved_device_ranges)},
                {"captured_device_ranges", count(summary.captured_device_ranges)}};
    if (options.group_by == GroupBy::rank) {
        const std::optional<detail::Straggler> slow = detail::find_straggler(summary);
        facts.emplace_back("straggler", slow ? rank_cell(slow->rank) : Cell{});
    }
    DeviceKernels all;
    for (const DeviceKernels& each : summary.devices) {
        all.kernels += each.kernels;
        all.total_ns += each.total_ns;
    }
    facts.insert(facts.end(), {{"kernels", count(all.kernels)}, {"kernel_ns", all.total_ns}});
    return facts;
}

}  // namespace tare::harness
