#include "harness/judge/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "harness/judge/ties.hpp"
#include "harness/judge/trust.hpp"

namespace tare::harness {
namespace {

constexpr std::array overhead_counters{counter::overhead_ns, counter::overhead_lo_ns,
                                       counter::overhead_hi_ns, counter::baseline_ns,
                                       counter::ranges};

/// Runs of format 1 do not say how many samples they took. They took at least this many.
constexpr double least_samples_in_format_1 = 10;

double samples_in(const Entry& entry) {
    const double samples = entry[counter::samples];
    return samples >= 1 && samples < 1e15 ? samples : least_samples_in_format_1;
}

/// A repetition, or the mean of some.
struct Part {
    const Entry* entry;
    const Entry* deviation = nullptr;

    [[nodiscard]] double repetitions() const {
        return deviation != nullptr ? entry->iterations : 1;
    }

    [[nodiscard]] Uncertain overhead_at(double floor_ns) const {
        Uncertain own = sampled_overhead(*entry);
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
            row.overhead = stated_interval(pooled->overhead_ns, layout_in(row.counters));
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

bool has_overhead(const Counters& counters) {
    return std::ranges::all_of(overhead_counters, [&](const Counter& needed) {
        return std::isfinite(value_of(counters, needed));
    });
}

Uncertain sampled_overhead(const Entry& entry) {
    const Estimate stated{entry[counter::overhead_ns], entry[counter::overhead_lo_ns],
                          entry[counter::overhead_hi_ns]};
    const double layout = std::fmax(0, entry[counter::layout_ns]);
    const double half = std::sqrt(std::fmax(0, std::pow(stated.half_width(), 2) - layout * layout));
    const double freedom = freedom_of(static_cast<std::size_t>(samples_in(entry)));
    return {stated.value, half / half_width({0, 1, freedom}, tail_of_95), freedom};
}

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

double layout_in(const Counters& counters) {
    const double stated = value_of(counters, counter::layout_ns);
    return stated >= 0 ? stated : table_allowance_ns(counters);
}

double set_overhead(Counters& counters, const Uncertain& sampled_ns, double layout_ns) {
    const Estimate stated = stated_interval(sampled_ns, layout_ns);
    const double baseline_ns = value_of(counters, counter::baseline_ns);
    const double added_ns = stated.value * value_of(counters, counter::ranges);
    counters[counter::overhead_ns] = stated.value;
    counters[counter::overhead_lo_ns] = stated.low;
    counters[counter::overhead_hi_ns] = stated.high;
    counters[counter::layout_ns] = layout_ns;
    counters[counter::overhead_pct] = baseline_ns > 0 ? 100 * added_ns / baseline_ns : 0;
    counters[counter::floor_ratio] = stated.value / value_of(counters, counter::floor_ns);
    // If the baseline's turns were interrupted often, the estimate can fall below any real time.
    return std::max(baseline_ns + added_ns, 0.0);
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
    Pooled pooled{
        has_times ? trimmed_mean(times) : no_figure, pool_counters(counters), {no_figure}};
    if (!std::ranges::all_of(counters, [](const Counters* each) { return has_overhead(*each); })) {
        // Some process lacks the overhead, so the row must not pass for one that has it.
        pooled.counters.erase(counter::overhead_lo_ns);
        return pooled;
    }
    std::vector<Uncertain> overheads;
    double samples = 0;
    for (const Part& part : parts) {
        overheads.push_back(part.overhead_at(value_of(pooled.counters, counter::floor_ns)));
        samples += part.repetitions() * samples_in(*part.entry);
    }
    pooled.overhead_ns = pool(overheads);
    if (parts.size() > 1 || parts.front().repetitions() > 1) {
        pooled.real_time_ns =
            set_overhead(pooled.counters, pooled.overhead_ns, layout_in(pooled.counters));
        pooled.counters[counter::samples] = samples;
    }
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
