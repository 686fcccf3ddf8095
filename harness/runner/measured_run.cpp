#include "harness/runner/measured_run.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>

#include <fmt/format.h>

#include "harness/measure/family_rounds.hpp"
#include "harness/runs/overhead.hpp"
#include "harness/stats/bursts.hpp"
#include "harness/system/turns.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {
namespace {

/// By scenario, the control's distance from the baseline beyond sampling error: a layout effect.
std::map<const Scenario*, double> layout_of_controls(std::span<const RowSpec> rows,
                                                     const std::vector<Measurement>& measurements) {
    std::map<const Scenario*, double> layout_ns;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (rows[index].variant->name == control_variant && measurements[index].error.empty()) {
            const Uncertain& overhead = measurements[index].overhead_ns;
            layout_ns[rows[index].scenario] =
                std::abs(overhead.value) - half_width(overhead, tail_of_95);
        }
    }
    return layout_ns;
}

Entry entry_of(const RowSpec& row, Measurement measurement, double control_layout_ns,
               const Instructions& instructions) {
    Entry entry{.name = row.name(),
                .aggregate = "",
                .error = measurement.error,
                .counters = std::move(measurement.counters),
                .iterations = measurement.iterations};
    if (!entry.error.empty()) {
        return entry;
    }
    Counters& counters = entry.counters;
    counters[counter::overhead_ns] = measurement.overhead_ns.value;
    // The control is no excuse for itself, or it could never fail.
    const double layout_ns = std::max(table_allowance_ns(counters),
                                      row.variant->name == control_variant ? 0 : control_layout_ns);
    entry.real_time_ns = set_overhead(counters, measurement.overhead_ns, layout_ns);
    entry.cpu_time_ns = measurement.cpu_share * entry.real_time_ns;
    // Every row must have the same counters, or Google Benchmark's CSV writer aborts.
    for (const Counter& each : counter::all) {
        counters.try_emplace(each, 0);
    }
    if (instructions.empty()) {
        counters.erase(counter::instructions_per_range);
    } else {
        counters[counter::instructions_per_range] = instructions.at(entry.name);
    }
    return entry;
}

Effort effort_for(const Flags& flags) {
    Effort effort{flags.min_seconds, flags.min_iterations};
    if (const std::optional<TurnTerms>& terms = turn_terms()) {
        // tare compare decides which processes make a sustained run, and whether more follow.
        effort.sustained = {.seconds = terms->sustained_seconds};
    } else if (flags.min_seconds >= suite_row_seconds) {
        effort.sustained = {.seconds = sustained_seconds, .follows_up = true};
    }
    return effort;
}

std::vector<Repetitions> measure_family(std::span<const RowSpec> rows, const Flags& flags,
                                        const Instructions& instructions) {
    const std::string& family = rows.front().family->name;
    const StatusLine status{family};
    FamilyRounds rounds{rows};
    if (flags.warm_up_seconds > 0) {
        rounds.measure({flags.warm_up_seconds}, [](double /*done*/) {});
    }
    std::vector<Repetitions> entries(rows.size());
    for (int repetition = 0; repetition < flags.repetitions; ++repetition) {
        std::vector<Measurement> measurements = rounds.measure(effort_for(flags), [&](double done) {
            StatusLine::show(fmt::format("{}: {:.0f}% of the rounds", family,
                                         100 * (repetition + done) / flags.repetitions));
        });
        std::map<const Scenario*, double> layout_ns = layout_of_controls(rows, measurements);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            entries[row].push_back(entry_of(rows[row], std::move(measurements[row]),
                                            layout_ns[rows[row].scenario], instructions));
        }
    }
    return entries;
}

}  // namespace

std::vector<Repetitions> measure_rows(std::span<const RowSpec> rows, const Flags& flags,
                                      const Instructions& instructions) {
    std::vector<Repetitions> entries;
    for (auto first = rows.begin(); first != rows.end();) {
        const auto end = std::find_if(
            first, rows.end(), [&](const RowSpec& row) { return row.family != first->family; });
        for (Repetitions& row : measure_family({first, end}, flags, instructions)) {
            // Some versions of Google Benchmark crash on a row that failed only in part. A row that
            // fails stays failed, so its last repetition says whether it did.
            if (const Entry last = row.back(); !last.error.empty()) {
                std::cerr << last.name << " failed: " << printable(last.error) << '\n';
                std::ranges::fill(row, last);
            }
            // It also insists that all repetitions have one count of iterations.
            const double least = std::ranges::min(row, {}, &Entry::iterations).iterations;
            std::ranges::for_each(row, [&](Entry& entry) { entry.iterations = least; });
            entries.push_back(std::move(row));
        }
        first = end;
    }
    return entries;
}

}  // namespace tare::harness
