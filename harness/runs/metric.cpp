#include "harness/runs/metric.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

/// The profiled time over the baseline's. On `empty` that is next to nothing, and the floor stands
/// in.
double paired_time(const Entry& entry) {
    const double baseline = value_of(entry, "baseline_ns") / value_of(entry, "ranges");
    return (baseline + value_of(entry, "overhead_ns")) /
           std::fmax(baseline, value_of(entry, "floor_ns"));
}

double paired_tail(const Entry& entry) {
    return value_of(entry, "p99_ns") /
           std::fmax(value_of(entry, "baseline_p99_ns"),
                     value_of(entry, "ranges") * value_of(entry, "floor_ns"));
}

double judged_value(const Metric& metric, const Entry& entry) {
    const double value =
        metric.paired != nullptr ? metric.paired(entry) : value_of(entry, metric.name);
    if (metric.paired == nullptr && metric.kind != Metric::Kind::count && value < 0) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    return (metric.higher_is_better ? -1 : 1) * log_with_knee(value, metric.knee);
}

/// A row of ours brings an interval of its own, from at least six samples after trimming.
Uncertain with_own_interval(const Metric& metric, const Entry& entry) {
    Uncertain judged{judged_value(metric, entry), 0, 5};
    if (metric.paired == paired_time) {
        Entry upper = entry;
        upper.counters["overhead_ns"] = value_of(entry, "overhead_hi_ns");
        judged.error = std::fmax(0, judged_value(metric, upper) - judged.value) /
                       reach({0, 1, judged.freedom}, 0.025);
    }
    return judged;
}

std::optional<Reading> from_aggregates(const Metric& metric, const Repetitions& entries) {
    const auto aggregate = [&](std::string_view name) {
        const auto found = std::ranges::find(entries, name, &Entry::aggregate);
        return found != entries.end() ? *found : nullptr;
    };
    const Entry* const centre =
        aggregate("mean") != nullptr ? aggregate("mean") : aggregate("median");
    if (centre == nullptr || !std::isfinite(judged_value(metric, *centre))) {
        return std::nullopt;
    }
    Reading reading{with_own_interval(metric, *centre), value_of(*centre, metric.name)};
    const Entry* const deviation = aggregate("stddev");
    if (deviation != nullptr && metric.paired == nullptr && centre->iterations >= 2) {
        const double share =
            value_of(*deviation, metric.name) / std::max(reading.plain, metric.knee);
        reading.judged.error = std::fmax(0, share) / std::sqrt(centre->iterations);
        reading.judged.freedom = centre->iterations - 1;
    }
    return reading;
}

}  // namespace

const Entry* Benchmark::trouble() const {
    const Entry* found = nullptr;
    for (const Repetitions& process : processes) {
        for (const Entry* entry : process) {
            found =
                !entry->error.empty() && (found == nullptr || found->is_skipped) ? entry : found;
        }
    }
    return found;
}

std::vector<Benchmark> benchmarks_of(const std::vector<Results>& processes) {
    std::vector<Benchmark> benchmarks;
    std::map<std::string_view, std::pair<std::size_t, const Results*>> seen;
    for (const Results& process : processes) {
        for (const Entry& entry : process.entries) {
            auto& [index, latest] =
                seen.try_emplace(entry.name, benchmarks.size(), nullptr).first->second;
            if (latest == nullptr) {
                benchmarks.push_back({entry.name, {}});
            }
            if (std::exchange(latest, &process) != &process) {
                benchmarks[index].processes.emplace_back();
            }
            benchmarks[index].processes.back().push_back(&entry);
        }
    }
    return benchmarks;
}

const std::vector<Metric>& our_metrics() {
    using enum Metric::Kind;
    // Half the floor is one clock read, the least that any recording can cost.
    static const std::vector<Metric> metrics{{"overhead_ns", time, 0.5, paired_time},
                                             {"p99_ns", tail, 0.5, paired_tail},
                                             {"bytes_per_range", count, 8},
                                             {"allocs_per_range", count, 1}};
    return metrics;
}

std::vector<Metric> default_metrics(const Entry& entry) {
    for (const char* counter : {"overhead_ns", "baseline_ns", "ranges", "floor_ns"}) {
        if (!entry.counters.contains(counter)) {
            return {{"real_time"}};
        }
    }
    return our_metrics();
}

Metric metric_named(const std::string& name) {
    return {.name = name, .higher_is_better = name.ends_with("_per_second")};
}

double value_of(const Entry& entry, const std::string& name) {
    if (name == "real_time" || name == "cpu_time") {
        return name == "real_time" ? entry.real_time_ns : entry.cpu_time_ns;
    }
    const auto found = entry.counters.find(name);
    return found != entry.counters.end() ? found->second : std::numeric_limits<double>::quiet_NaN();
}

std::optional<Reading> read_metric(const Metric& metric, const Repetitions& repetitions) {
    std::vector<double> judged;
    std::vector<double> plain;
    const Entry* last = nullptr;
    for (const Entry* entry : repetitions) {
        const double value = judged_value(metric, *entry);
        if (entry->aggregate.empty() && entry->error.empty() && std::isfinite(value)) {
            judged.push_back(value);
            plain.push_back(value_of(*entry, metric.name));
            last = entry;
        }
    }
    if (last == nullptr) {
        return from_aggregates(metric, repetitions);
    }
    return Reading{
        judged.size() == 1 ? with_own_interval(metric, *last) : uncertain_trimmed_mean(judged),
        trimmed_mean(plain)};
}

std::vector<Reading> read_metric(const Metric& metric, const Benchmark& benchmark) {
    std::vector<Reading> readings;
    for (const Repetitions& process : benchmark.processes) {
        if (const std::optional<Reading> reading = read_metric(metric, process)) {
            readings.push_back(*reading);
        }
    }
    return readings;
}

std::vector<Uncertain> judged_of(const std::vector<Reading>& readings) {
    std::vector<Uncertain> judged(readings.size());
    std::ranges::transform(readings, judged.begin(), &Reading::judged);
    return judged;
}

double median_plain(const std::vector<Reading>& readings) {
    std::vector<double> values(readings.size());
    std::ranges::transform(readings, values.begin(), &Reading::plain);
    return values.empty() ? std::numeric_limits<double>::quiet_NaN() : median(values);
}

}  // namespace tare::harness
