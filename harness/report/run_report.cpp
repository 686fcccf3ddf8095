#include "harness/report/run_report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/format.h>

namespace tare::harness {
namespace {

constexpr double ns_per_us = 1e3;
constexpr double ns_per_ms = 1e6;

/// A column, and how to fill it for a row and for that row's own baseline.
struct Field {
    Column column;
    std::function<Cell(const Row&)> of_row;
    std::function<Cell(const Row&)> of_baseline = [](const Row&) { return Cell{}; };
};

std::function<Cell(const Row&)> counter(const std::string& name, double divisor = 1) {
    return [=](const Row& row) { return row[name] / divisor; };
}

/// Blank where it does not apply.
std::function<Cell(const Row&)> counter_if_any(const std::string& name, double divisor = 1) {
    return [=](const Row& row) { return row[name] > 0 ? Cell{row[name] / divisor} : Cell{}; };
}

Cell reach_of_interval(const Row& row) {
    return std::max(row["overhead_hi_ns"] - row["overhead_ns"],
                    row["overhead_ns"] - row["overhead_lo_ns"]);
}

/// A few allocations must not round to none.
Cell allocations(const Row& row) {
    const double count = row["allocs_per_range"];
    return count > 0 && count < 0.005 ? Cell{Below{0.01}} : Cell{count};
}

bool any_has(const Group& group, const std::string& name) {
    return std::ranges::any_of(group.rows, [&](const JudgedRow& judged) {
        return std::isfinite(judged.row[name]) && judged.row[name] != 0;
    });
}

std::vector<Field> export_fields() {
    const std::string each = "per exported range";
    return {{{"ns", each}, counter("overhead_ns")},
            {{"±", each}, reach_of_interval},
            {{"bytes held", each, 1}, counter_if_any("bytes_per_range")},
            {{"p50", "whole, ms"}, counter_if_any("p50_ns", ns_per_ms)},
            {{"max", "whole, ms"}, counter("max_ns", ns_per_ms)},
            {{"peak MiB added", "", 1}, counter("peak_bytes", 1 << 20)}};
}

std::vector<Field> growth_fields() {
    const std::string added = "added per range";
    const std::string one = "one range, µs";
    return {{{"ns", added}, counter("overhead_ns")},
            {{"±", added}, reach_of_interval},
            {{"×floor", added}, counter("floor_ratio")},
            {{"other threads", added}, counter("background_ns")},
            {{"bytes", added, 1}, counter("bytes_per_range")},
            {{"first", one}, counter("first_range_ns", ns_per_us)},
            {{"p99.9", one}, counter("range_p999_ns", ns_per_us)},
            {{"p99.999", one}, counter("range_p99999_ns", ns_per_us)},
            {{"max", one}, counter("range_max_ns", ns_per_us)},
            {{"longest refill µs"}, counter_if_any("refill_max_ns", ns_per_us)}};
}

std::vector<Field> correction_fields() {
    const std::string added = "added per child range";
    const std::string parent = "the parent, ms";
    const auto parent_ms = [](double bounds) {
        return [=](const Row& row) {
            return Cell{(row.real_time_ns - bounds * row["bound_ns"] * row["ranges"]) / ns_per_ms};
        };
    };
    return {{{"ns", added}, counter("overhead_ns")},
            {{"±", added}, reach_of_interval},
            {{"stated bound", added}, counter("bound_ns")},
            {{"corrected", parent}, parent_ms(1)},
            {{"no profiler", parent}, counter("baseline_ns", ns_per_ms)},
            {{"uncorrected", parent}, parent_ms(0)}};
}

bool is_timed_whole(const std::string& unit) {
    return unit == units::exported_range || unit == units::child || unit == units::fresh_range;
}

std::vector<Field> fields_for(const Group& group, const std::string& unit) {
    if (unit == units::fresh_range) {
        return growth_fields();
    }
    if (is_timed_whole(unit)) {
        return unit == units::child ? correction_fields() : export_fields();
    }
    const std::string added = "added per " + unit;
    const std::string each = "per " + unit;
    std::vector<Field> fields{{{"ns", added}, counter("overhead_ns")},
                              {{"±", added}, reach_of_interval}};
    if (any_has(group, "known_ns")) {
        fields.push_back({{"known ns", added}, counter_if_any("known_ns")});
    } else {
        fields.push_back({{"×floor", added}, counter("floor_ratio")});
    }
    if (group.scenario != "empty") {  // There it would be a share of next to nothing.
        fields.push_back({{"%", added, 1}, counter("overhead_pct")});
    }
    // A shared machine changes speed between rows, so each row's times need its own baseline's.
    fields.push_back({{"base", "one iteration, µs"}, counter("baseline_p50_ns", ns_per_us)});
    for (const auto& [heading, name] : {std::pair{"p50", "p50_ns"},
                                        {"p99", "p99_ns"},
                                        {"p99.9", "p999_ns"},
                                        {"max", "max_ns"},
                                        {"sd", "stddev_ns"}}) {
        fields.push_back({{heading, "one iteration, µs"},
                          counter(name, ns_per_us),
                          counter(std::string{"baseline_"} + name, ns_per_us)});
    }
    fields.push_back({{"bytes", each, 1}, counter("bytes_per_range")});
    fields.push_back({{"allocs", each}, allocations});
    if (any_has(group, "instructions_per_range")) {
        fields.push_back({{"instr", each, 0}, counter("instructions_per_range")});
    }
    if (unit == units::range) {
        fields.push_back({{"stop", each, 1}, counter("stop_ns")});
        fields.push_back({{"faults", "", 1}, counter("page_faults")});
    }
    return fields;
}

std::string tie_mark(const JudgedRow& judged) {
    constexpr int letters = 26;
    if (judged.within_noise) {
        return "~";
    }
    return judged.tie > 0 ? std::string(1, static_cast<char>('a' + (judged.tie - 1) % letters))
                          : "";
}

TableRow table_row(const JudgedRow& judged, const std::vector<Field>& fields) {
    const Row& row = judged.row;
    if (row.status != Status::measured) {
        return {{row.variant},
                (row.status == Status::failed ? "FAILED: " : "cannot run here: ") + row.reason};
    }
    TableRow line{.cells = {row.variant, tie_mark(judged)}, .dim = judged.within_noise};
    for (const Field& field : fields) {
        line.cells.push_back(field.of_row(row));
    }
    return line;
}

Table group_table(const Run& run, const Group& group) {
    const std::string unit = run.fact(context_key::unit_of + group.family, units::range);
    const std::string baseline = run.fact(context_key::baseline_of + group.family, "baseline");
    const std::vector<Field> fields = fields_for(group, unit);
    Table table{group.family + " on " + group.scenario, {{"variant"}, {"tie"}}};
    for (const Field& field : fields) {
        table.columns.push_back(field.column);
    }
    const auto measured = std::ranges::find(
        group.rows, Status::measured, [](const JudgedRow& judged) { return judged.row.status; });
    if (measured != group.rows.end() && is_timed_whole(unit)) {
        table.title += fmt::format(": an iteration is {:.0f} {}s, and the baseline is {}",
                                   measured->row["ranges"], unit, baseline);
    } else if (measured != group.rows.end()) {
        const Row& row = measured->row;
        table.title += fmt::format(": an iteration is {:.0f} {}{} and takes {} µs with {}",
                                   row["ranges"], unit, row["ranges"] == 1 ? "" : "s",
                                   format_figure(group.baseline_ns / ns_per_us, 3), baseline);
        if (row.variant != baseline) {
            // The filter left the baseline's own row out, but every row was paired with it.
            TableRow& line = table.rows.emplace_back(
                TableRow{.cells = {"(" + baseline + ")", Cell{}}, .dim = true});
            for (const Field& field : fields) {
                line.cells.push_back(field.of_baseline(row));
            }
        }
    }
    for (const JudgedRow& judged : group.rows) {
        table.rows.push_back(table_row(judged, fields));
    }
    return table;
}

Table clock_table(const std::vector<ClockFacts>& clocks) {
    const std::string work = "short known work";
    Table table{"clock: what a read costs, and how right it is",
                {{"variant"},
                 {"read ns"},
                 {"resolution ns", "", 1},
                 {"true ns", work, 1},
                 {"recorded ns", work, 1},
                 {"error %", work, 1}}};
    for (const ClockFacts& clock : clocks) {
        table.rows.push_back({{clock.variant, clock.read_ns, clock.step_ns, clock.true_ns,
                               clock.recorded_ns, 100 * (clock.recorded_ns / clock.true_ns - 1)}});
    }
    return table;
}

}  // namespace

Report make_report(const Run& run, const Judgement& judgement) {
    namespace key = context_key;
    Report report;
    report.heading = {
        fmt::format("tare {}, {}, {}", run.fact(key::commit), run.fact(key::compiler),
                    run.fact(key::compiler_flags)),
        fmt::format("{}, {}, clock source {}, pinned to CPU {}", run.fact(key::cpu_model),
                    run.fact(key::kernel), run.fact(key::clock_source), run.fact(key::pinned_cpu)),
        fmt::format("The floor, two bare reads of the cheapest fine clock, is {} ns.",
                    format_figure(judgement.floor_ns))};
    for (const Group& group : judgement.groups) {
        report.tables.push_back(group_table(run, group));
    }
    if (!judgement.clocks.empty()) {
        report.tables.push_back(clock_table(judgement.clocks));
    }
    report.notes = {
        "tie: ~ is within noise of the baseline, and rows that share a letter are within noise of "
        "each other.",
        "±: the 95% interval. base: the p50 of the baseline iterations that ran in turn with the "
        "row's.",
        "stop: ns to start, stop and free. faults: page faults per 1,000 ranges, outside refills. "
        "-: no figure to be had."};
    report.warnings = judgement.warnings;
    return report;
}

Table make_records(const std::vector<std::pair<std::string, Judgement>>& runs) {
    std::vector<std::pair<const std::string*, const JudgedRow*>> rows;
    std::set<std::string> counters;
    for (const auto& [source, judgement] : runs) {
        for (const Group& group : judgement.groups) {
            for (const JudgedRow& judged : group.rows) {
                rows.emplace_back(&source, &judged);
                for (const auto& [name, value] : judged.row.counters) {
                    counters.insert(name);
                }
            }
        }
    }
    Table table{"",
                {{"run"},
                 {"name"},
                 {"family"},
                 {"variant"},
                 {"scenario"},
                 {"status"},
                 {"reason"},
                 {"within_noise"},
                 {"real_time_ns"}}};
    for (const std::string& name : counters) {
        table.columns.push_back({name});
    }
    constexpr std::array statuses{"measured", "failed", "unavailable"};
    for (const auto& [source, judged] : rows) {
        const Row& row = judged->row;
        const bool measured = row.status == Status::measured;
        TableRow line{{*source, row.name(), row.family, row.variant, row.scenario,
                       std::string{statuses.at(static_cast<std::size_t>(row.status))}, row.reason,
                       measured ? Cell{judged->within_noise} : Cell{},
                       measured ? Cell{row.real_time_ns} : Cell{}}};
        for (const std::string& name : counters) {
            line.cells.emplace_back(row[name]);
        }
        table.rows.push_back(std::move(line));
    }
    return table;
}

}  // namespace tare::harness
