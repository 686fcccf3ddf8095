#include "harness/judge/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace tare::harness {
namespace {

/// A repetition, or the mean of some.
struct Part {
    const Entry* entry;
    const Entry* deviation = nullptr;

    [[nodiscard]] double repetitions() const {
        return deviation != nullptr ? entry->iterations : 1;
    }

    [[nodiscard]] Uncertain overhead_at(double floor_ns) const {
        Uncertain own = sampled_overhead(entry->counters);
        if (deviation != nullptr) {
            const double count = repetitions();
            const double error =
                std::fmax(0, (*deviation)[counter::overhead_ns]) / std::sqrt(count);
            own = pool({own.value, error, count - 1}, own, count);
        }
        return at_floor(own, entry->counters, floor_ns);
    }
};

void add_parts(const Repetitions& entries, std::vector<Part>& parts) {
    const std::size_t before = parts.size();
    for (const Entry& entry : entries) {
        if (entry.is_timed()) {
            parts.push_back({&entry});
        }
    }
    const auto mean = std::ranges::find(entries, "mean", &Entry::aggregate);
    const auto deviation = std::ranges::find(entries, "stddev", &Entry::aggregate);
    if (parts.size() == before && mean != entries.end()) {
        const bool has_spread = deviation != entries.end() && mean->iterations >= 2;
        parts.push_back({&*mean, has_spread ? &*deviation : nullptr});
    }
}

void fill(Row& row) {
    row.is_threaded = row.processes.front().front().is_threaded;
    for (const Repetitions& process : row.processes) {
        for (const Entry& entry : process) {
            if (!entry.error.empty() && row.status != Status::failed) {
                row.status = entry.is_skipped ? Status::unavailable : Status::failed;
                row.reason = entry.error;
            }
        }
    }
    std::optional<Pooled> pooled = row.is_measured() ? pool_entries(row.processes) : std::nullopt;
    if (pooled) {
        row.real_time_ns = pooled->real_time_ns;
        row.counters = std::move(pooled->counters);
        if (has_overhead(row.counters)) {
            row.overhead = stated_interval(sampled_overhead(row.counters), row[counter::layout_ns]);
        }
    }
}

void split_name(Row& row) {
    std::istringstream parts{row.name};
    for (std::string* part : {&row.family, &row.variant, &row.scenario}) {
        if (!std::getline(parts, *part, '/') || part->empty()) {
            throw std::runtime_error{
                fmt::format("the row \"{}\" is not named FAMILY/VARIANT/SCENARIO", row.name)};
        }
    }
}

void require_overhead(const Row& row) {
    if (row.is_measured() && row.counters.empty() && std::isnan(row.real_time_ns)) {
        throw std::runtime_error{
            fmt::format("the row \"{}\" has neither a repetition nor a mean", row.name)};
    }
    for (const Counter& needed : overhead_counters) {
        if (row.is_measured() && !std::isfinite(row[needed])) {
            throw std::runtime_error{fmt::format(
                "\"{}\" has no number for {}. Is it from another Google Benchmark program than "
                "bench_profiler?",
                row.name, needed.name)};
        }
    }
}

}  // namespace

Uncertain at_floor(const Uncertain& overhead_ns, const Counters& counters, double floor_ns) {
    // Only a row that takes turns with its baseline has times of that baseline's iterations.
    const bool is_timed_whole = value_of(counters, counter::baseline_p50_ns) == 0;
    const double ratio = floor_ns / value_of(counters, counter::floor_ns);
    const double scale = std::isnormal(ratio) && ratio > 0 && !is_timed_whole ? ratio : 1;
    const double stated_burst_ns = value_of(counters, counter::burst_ns);
    const double burst_ns = std::isfinite(stated_burst_ns) ? stated_burst_ns : 0;
    return {(overhead_ns.value - burst_ns) * scale + burst_ns, overhead_ns.error * scale,
            overhead_ns.freedom};
}

std::optional<Pooled> pool_entries(std::span<const Repetitions> processes) {
    std::vector<Part> parts;
    for (const Repetitions& process : processes) {
        add_parts(process, parts);
    }
    if (parts.empty()) {
        return std::nullopt;
    }
    std::vector<const Counters*> counters;
    std::vector<double> times;
    for (const Part& part : parts) {
        counters.push_back(&part.entry->counters);
        times.push_back(part.entry->real_time_ns);
    }
    const bool has_times =
        std::ranges::all_of(times, [](double time) { return std::isfinite(time); });
    Pooled pooled{has_times ? trimmed_mean(times) : no_figure, pool_counters(counters)};
    if (!std::ranges::all_of(counters, [](const Counters* each) { return has_overhead(*each); })) {
        // Some process lacks the overhead, so the row must not pass for one that has it.
        pooled.counters.erase(counter::overhead_lo_ns);
        return pooled;
    }
    if (parts.size() == 1 && parts.front().repetitions() == 1) {
        return pooled;
    }
    std::vector<Uncertain> overheads;
    double samples = 0;
    for (const Part& part : parts) {
        overheads.push_back(part.overhead_at(value_of(pooled.counters, counter::floor_ns)));
        samples += part.repetitions() * (*part.entry)[counter::samples];
    }
    pooled.real_time_ns = set_overhead(pooled.counters, pool(overheads),
                                       value_of(pooled.counters, counter::layout_ns));
    pooled.counters[counter::samples] = samples;
    return pooled;
}

std::vector<Row> pool_rows(const std::vector<Results>& processes) {
    std::vector<Row> rows;
    std::map<std::string_view, std::pair<std::size_t, const Results*>> seen;
    for (const Results& process : processes) {
        for (const Entry& entry : process.entries) {
            auto& [index, latest] =
                seen.try_emplace(entry.name, rows.size(), nullptr).first->second;
            if (latest == nullptr) {
                rows.push_back({entry.name});
            }
            if (std::exchange(latest, &process) != &process) {
                rows[index].processes.emplace_back();
            }
            rows[index].processes.back().push_back(entry);
        }
    }
    std::ranges::for_each(rows, fill);
    return rows;
}

Run run_of(const std::vector<Results>& processes, std::vector<Row> rows) {
    Run run{{}, std::move(rows)};
    std::ranges::for_each(run.rows, require_overhead);
    std::ranges::stable_sort(run.rows, {},
                             [](const Row& row) { return row.processes.front().front().position; });
    for (const Results& process : processes) {
        run.context.insert(process.context.begin(), process.context.end());
    }
    // A family that any of the processes asked for was not caught by chance.
    for (const Results& process : processes) {
        for (const Entry& entry : process.entries) {
            const std::string key =
                context_key::incidental + entry.name.substr(0, entry.name.find('/'));
            if (!process.context.contains(key)) {
                run.context.erase(key);
            }
        }
    }
    note_distrust(run.context, why_distrusted(processes, run.rows));
    const std::string_view prefix = context_key::unavailable;
    for (const auto& [key, reason] : run.context) {
        if (key.starts_with(prefix)) {
            run.rows.push_back({.name = key.substr(prefix.size()),
                                .status = Status::unavailable,
                                .reason = reason});
        }
    }
    std::ranges::for_each(run.rows, split_name);
    return run;
}

}  // namespace tare::harness
