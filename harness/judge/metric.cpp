#include "harness/judge/metric.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/judge/pooling.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

double value_named(const Entry& entry, const std::string& name) {
    if (name == "real_time" || name == "cpu_time") {
        return name == "real_time" ? entry.real_time_ns : entry.cpu_time_ns;
    }
    return entry[Counter{name.c_str()}];
}

/// What the profiled time of a unit of work is divided by. On `empty` the baseline is next to
/// nothing, and the floor stands in.
double paired_divisor(const Entry& entry) {
    return std::fmax(baseline_per_range_ns(entry.counters), entry[counter::floor_ns]);
}

double paired_time(const Entry& entry) {
    return (baseline_per_range_ns(entry.counters) + entry[counter::overhead_ns]) /
           paired_divisor(entry);
}

double paired_tail(const Entry& entry) {
    return entry[counter::p99_ns] / std::fmax(entry[counter::baseline_p99_ns],
                                              entry[counter::ranges] * entry[counter::floor_ns]);
}

double judged_value(const Metric& metric, const Entry& entry) {
    const double value =
        metric.paired != nullptr ? metric.paired(entry) : value_named(entry, metric.name);
    if (metric.paired == nullptr && metric.kind != Metric::Kind::count && value < 0) {
        return no_figure;
    }
    return (metric.higher_is_better ? -1 : 1) * log_with_knee(value, metric.knee);
}

/// An overhead brings an error of its own.
Uncertain with_own_interval(const Metric& metric, const Entry& entry) {
    if (!metric.is_overhead()) {
        return {judged_value(metric, entry)};
    }
    const Uncertain overhead = sampled_overhead(entry.counters);
    return {judged_value(metric, entry),
            overhead.error / paired_divisor(entry) / std::max(paired_time(entry), metric.knee),
            overhead.freedom};
}

std::optional<Reading> from_aggregates(const Metric& metric, const Repetitions& entries) {
    const auto aggregate = [&](std::string_view name) {
        const auto found = std::ranges::find(entries, name, &Entry::aggregate);
        return found != entries.end() ? &*found : nullptr;
    };
    const Entry* const centre =
        aggregate("mean") != nullptr ? aggregate("mean") : aggregate("median");
    if (centre == nullptr || !std::isfinite(judged_value(metric, *centre))) {
        return std::nullopt;
    }
    Reading reading{with_own_interval(metric, *centre), value_named(*centre, metric.name)};
    const Entry* const deviation = aggregate("stddev");
    if (deviation != nullptr && metric.paired == nullptr && centre->iterations >= 2) {
        const double share =
            value_named(*deviation, metric.name) / std::max(reading.plain, metric.knee);
        reading.judged.error = std::fmax(0, share) / std::sqrt(centre->iterations);
        reading.judged.freedom = centre->iterations - 1;
    }
    return reading;
}

/// Google Benchmark's own rates are named so.
bool is_named_as_rate(const std::string& name) { return name.ends_with("_per_second"); }

/// Whether the name is that of a time, or of one of our counters of cost.
bool is_named_as_cost(const std::string& name) {
    const auto is_among = [&](const auto& counters) {
        return std::ranges::find(counters, name, &Counter::name) != counters.end();
    };
    if (is_among(counter::all)) {
        // These describe the measurement. Another program's "samples" may well be a rate.
        return !is_among(std::array{counter::samples, counter::jitter_samples, counter::ranges,
                                    counter::is_profiler, counter::overhead_freedom});
    }
    // "latency_ms" is a time, but "rows_per_ms" is not.
    return is_time(name) && !name.substr(0, name.rfind('_')).ends_with("_per");
}

}  // namespace

const std::vector<Metric>& our_metrics() {
    using enum Metric::Kind;
    // Half the floor is one clock read, the least that any recording can cost.
    static const std::vector<Metric> metrics{
        {counter::overhead_ns, time, 0.5, paired_time},
        {counter::p99_ns, tail, 0.5, paired_tail},
        {.name = counter::bytes_per_range, .kind = count, .knee = 8, .resolution = 1},
        {.name = counter::allocs_per_range, .kind = count, .knee = 1, .resolution = 0.02}};
    return metrics;
}

std::vector<Metric> default_metrics(const Row& row) {
    const Counters& counters = row.processes.front().front().counters;
    for (const Counter& needed :
         {counter::overhead_ns, counter::baseline_ns, counter::ranges, counter::floor_ns}) {
        if (!counters.contains(needed)) {
            return {{"real_time"}};
        }
    }
    return our_metrics();
}

Metric metric_named(const std::string& name, std::optional<bool> higher_is_better) {
    return {.name = name, .higher_is_better = higher_is_better.value_or(is_named_as_rate(name))};
}

void require_direction(const std::string& name, std::optional<bool> higher_is_better) {
    if (!name.empty() && !higher_is_better && !is_named_as_rate(name) && !is_named_as_cost(name)) {
        throw std::runtime_error{fmt::format(
            "--metric {}: Google Benchmark does not say whether a counter is a rate or a cost. Add "
            "--higher-is-better or --lower-is-better",
            name)};
    }
}

std::optional<Reading> read_process(const Metric& metric, const Repetitions& repetitions) {
    std::vector<Uncertain> judged;
    std::vector<double> plain;
    for (const Entry& entry : repetitions) {
        if (entry.aggregate.empty() && entry.error.empty() &&
            std::isfinite(judged_value(metric, entry))) {
            judged.push_back(with_own_interval(metric, entry));
            plain.push_back(value_named(entry, metric.name));
        }
    }
    return judged.empty() ? from_aggregates(metric, repetitions)
                          : Reading{pool(judged), trimmed_mean(plain)};
}

std::vector<Reading> read_metric(const Metric& metric, const Row& row) {
    std::vector<Reading> readings;
    for (const Repetitions& process : row.processes) {
        if (const std::optional<Reading> reading = read_process(metric, process)) {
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
    return values.empty() ? no_figure : median(values);
}

std::pair<double, double> figures_between(const Metric& metric, const std::vector<Reading>& base,
                                          const std::vector<Reading>& next, double difference) {
    const double sign = metric.higher_is_better ? -1 : 1;
    const double level = pool_processes(judged_of(base)).value;
    const double before = exp_with_knee(sign * level, metric.knee);
    const double after = exp_with_knee(sign * (level + difference), metric.knee);
    // A ratio to the baseline is given at the base's speed.
    const double unit = metric.paired != nullptr && before > 0 ? median_plain(base) / before : 1;
    constexpr double too_small_to_show = 5e-4;
    const double slip = median_plain(next) * before - median_plain(base) * after;
    return std::abs(slip) <= too_small_to_show * std::abs(median_plain(base) * before)
               ? std::pair{median_plain(base), median_plain(next)}
               : std::pair{unit * before, unit * after};
}

}  // namespace tare::harness
