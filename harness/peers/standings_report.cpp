#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/judge/marked_cells.hpp"
#include "harness/peers/standings.hpp"
#include "harness/report/run_report.hpp"

namespace tare::harness {
namespace {

bool is_ours(const LeaderboardRow& row) { return row.name.starts_with("tare"); }

/// One column's cells, each a figure with its interval and its tie marks.
std::vector<std::string> marked_cells(const std::vector<LeaderboardRow>& rows,
                                      Estimate LeaderboardRow::* column, double unit) {
    std::vector<Estimate> intervals(rows.size());
    std::ranges::transform(rows, intervals.begin(), column);
    return marked_cells(intervals, unit);
}

Table table_of(const std::vector<LeaderboardRow>& ranked) {
    const std::string on_empty = "ns a range on empty";
    const std::string tails = "one range, µs";
    Table table{
        "Profilers by all the CPU time that a range takes, with the 95% interval and tie marks",
        {{"profiler"},
         {.heading = "all", .group = on_empty, .goes_right = true},
         {"thread", on_empty, 1},
         {"others", on_empty, 1},
         {.heading = "deep_wide", .goes_right = true},
         {"p99.9", tails},
         {.heading = "p99.999", .group = tails, .goes_right = true},
         {"MiB", "", 0},
         {"bytes", "", 1},
         {.heading = "lost", .goes_right = true},
         {"short", "wrong %", 1},
         {"memory", "wrong %", 1}}};
    const std::vector<std::string> all = marked_cells(ranked, &LeaderboardRow::all, 1);
    const std::vector<std::string> deep_wide = marked_cells(ranked, &LeaderboardRow::deep_wide, 1);
    const std::vector<std::string> p99999 = marked_cells(ranked, &LeaderboardRow::p99999_ns, 1e3);
    for (std::size_t index = 0; index < ranked.size(); ++index) {
        const LeaderboardRow& row = ranked[index];
        table.rows.push_back(
            {{row.name, all[index], row.thread_ns, row.elsewhere_ns, deep_wide[index],
              row.p999_ns / 1e3, p99999[index], row.peak_bytes / (1 << 20), row.bytes_per_range,
              row.is_counted ? "0" : "?", row.on_short.percent, row.on_memory.percent}});
    }
    return table;
}

Table further_costs(const std::vector<LeaderboardRow>& ranked) {
    const std::string thread = "ns a range";
    const std::string saving = "saving as JSON";
    Table table{"Further costs, where a profiler has the feature",
                {{"profiler"},
                 {"first range, µs", "", 1},
                 {"switched off", thread},
                 {"two shapes", thread, 1},
                 {"ns a range", saving, 1},
                 {"MiB added", saving, 1}}};
    for (const LeaderboardRow& row : ranked) {
        table.rows.push_back({{row.name, row.first_range_ns / 1e3, row.off_ns, row.shapes_ns,
                               row.save_ns, row.save_bytes / (1 << 20)}});
    }
    return table;
}

Table samplers_table(const std::vector<LeaderboardRow>& samplers) {
    const std::string share = "% of the run";
    const std::string each = "µs a sample";
    Table table{"Samplers by what they take of a run, since they are paid by the second",
                {{"profiler"},
                 {"samples a second", "", 0},
                 {.heading = "all", .group = share, .goes_right = true},
                 {"thread", share, 1},
                 {.heading = "one core", .group = share, .goes_right = true},
                 {"all", each, 1},
                 {"thread", each, 1},
                 {"one core", each, 1}}};
    const std::vector<std::string> all = marked_cells(samplers, &LeaderboardRow::share_pct, 1);
    const std::vector<std::string> one_core =
        marked_cells(samplers, &LeaderboardRow::one_core_share_pct, 1);
    for (std::size_t index = 0; index < samplers.size(); ++index) {
        const LeaderboardRow& row = samplers[index];
        const double microseconds = 1e4 / row.samples_per_second;
        table.rows.push_back(
            {{row.name, row.samples_per_second, all[index], row.thread_share_pct, one_core[index],
              row.share_pct.value * microseconds, row.thread_share_pct * microseconds,
              row.one_core_share_pct.value * microseconds}});
    }
    return table;
}

/// Says where a rival is clearly lower than `ours` in one column, and nothing if none is.
std::string beaten_in(const char* title, Estimate LeaderboardRow::* column,
                      const LeaderboardRow& ours, const std::vector<LeaderboardRow>& ranked) {
    std::string names;
    for (const LeaderboardRow& rival : ranked) {
        if (!is_ours(rival) && (rival.*column).high < (ours.*column).low) {
            names += (names.empty() ? "" : ", ") + rival.name;
        }
    }
    return names.empty() ? "" : fmt::format(" Lower {}: {}.", title, names);
}

std::string errors_beside(const LeaderboardRow& ours, const LeaderboardRow& rival) {
    if (std::isnan(ours.worst().percent)) {
        return "";
    }
    return fmt::format(" It is up to {:.1f}% wrong{}.", ours.worst().percent,
                       std::isnan(rival.worst().percent)
                           ? ""
                           : fmt::format(", and that rival {:.1f}%", rival.worst().percent));
}

/// The largest among the rows.
double truth_error_of(const std::vector<LeaderboardRow>& rows,
                      Misattribution LeaderboardRow::* workload) {
    double largest = no_figure;
    for (const LeaderboardRow& row : rows) {
        largest = std::fmax(largest, (row.*workload).truth_error_pct);
    }
    return largest;
}

/// `ranked` are the tracers. To set one beside a sampler by the range would say nothing.
std::vector<std::string> conclusions_of(const std::vector<LeaderboardRow>& ranked) {
    const auto rival = std::ranges::find_if_not(ranked, is_ours);
    if (rival == ranked.end()) {
        return {"No rival that traces is ranked."};
    }
    std::vector<std::string> sentences;
    for (const LeaderboardRow& row : ranked) {
        if (is_ours(row)) {
            sentences.push_back(fmt::format(
                "{} costs {:.2f}× as much as the cheapest rival that traces, {}{}.{}{}{}", row.name,
                row.all.value / rival->all.value, rival->name,
                are_tied(row.all, rival->all) ? ", which is a tie" : "", errors_beside(row, *rival),
                beaten_in("on deep_wide", &LeaderboardRow::deep_wide, row, ranked),
                beaten_in("in p99.999", &LeaderboardRow::p99999_ns, row, ranked)));
        }
    }
    return sentences;
}

}  // namespace

Report standings_report(const Standings& standings, const Context& machine) {
    std::vector<LeaderboardRow> ranked = standings.rows;
    std::erase_if(ranked, [](const LeaderboardRow& row) { return !row.problem.empty(); });
    Table table = table_of(ranked);
    std::vector<LeaderboardRow> samplers;
    std::vector<LeaderboardRow> tracers;
    std::ranges::partition_copy(ranked, std::back_inserter(samplers), std::back_inserter(tracers),
                                &LeaderboardRow::is_sampler);
    table.sentences = conclusions_of(tracers);
    Table settings{"Versions and settings", {{"profiler"}, {"ranges"}, {"settings"}}};
    for (const LeaderboardRow& row : standings.rows) {
        if (!row.problem.empty()) {
            table.rows.push_back(
                {.cells = {row.name}, .remark = "not ranked: " + row.problem, .dim = true});
        }
        if (!row.description.empty()) {
            settings.rows.push_back(
                {{row.name, std::isnan(row.ranges) ? "" : fmt::format("{:.3g}M", row.ranges / 1e6),
                  row.description}});
        }
    }
    std::vector<std::string> notes{
        "others: CPU time in other threads and processes, and in stopping. deep_wide: ns a range "
        "for the thread.",
        "MiB: the program's peak memory. bytes: written or sent for each range. lost: ? if no "
        "reader can count them.",
        fmt::format("wrong %: self time that is misattributed, on short ranges and on memory-bound "
                    "ones. The truth is sure to ±{} and ±{}.",
                    format_figure(truth_error_of(ranked, &LeaderboardRow::on_short), 1),
                    format_figure(truth_error_of(ranked, &LeaderboardRow::on_memory), 1)),
        fmt::format("Rows that share a mark tie in that column; ~ also ties with zero. The floor "
                    "was {} ns.",
                    format_figure(standings.floor_ns))};
    const Run run{machine, {}};
    notes.push_back(
        fmt::format("{}, {}", run.fact(context_key::cpu_model), run.fact(context_key::kernel)));
    notes.push_back(describe_platform(run).back());
    Report report{{}, {table, further_costs(ranked), settings}, notes, {}};
    if (!samplers.empty()) {
        report.tables.insert(report.tables.begin() + 1, samplers_table(samplers));
    }
    if (machine.contains(context_key::caveat)) {
        report.warnings.push_back(machine.at(context_key::caveat));
    }
    return report;
}

std::string standings_chart(const Standings& standings) {
    std::vector<Row> rows;
    for (const LeaderboardRow& row : standings.rows) {
        if (!std::isnan(row.worst().percent)) {
            rows.push_back({.name = row.name,
                            .variant = row.name,
                            .counters = {{counter::misattributed_pct, row.worst().percent},
                                         {counter::truth_error_pct, row.worst().truth_error_pct}},
                            .overhead = row.all});
        }
    }
    Group group{"Profilers", "the worse of short and memory-bound ranges"};
    for (const Row& row : rows) {
        group.rows.push_back({&row});
    }
    return accuracy_chart(group);
}

}  // namespace tare::harness
