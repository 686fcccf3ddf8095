#include "harness/history/samples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include <fmt/format.h>

namespace tare::harness {
namespace {

std::optional<NightValue> over_floor(const Record& record, const RecordRow& row, std::size_t run) {
    const auto of = [&](const Counter& wanted) { return record.counter_of(row, wanted); };
    const double floor_ns = of(counter::floor_ns);
    const NightValue sample{
        run,
        of(counter::overhead_ns),
        {of(counter::overhead_ns) / floor_ns, of(counter::overhead_lo_ns) / floor_ns,
         of(counter::overhead_hi_ns) / floor_ns},
        static_cast<float>(floor_ns),
        static_cast<float>(of(counter::baseline_ns) / of(counter::ranges)),
        static_cast<float>(of(counter::instructions_per_range))};
    const bool is_whole = sample.floor_ns > 0 &&
                          std::isfinite(sample.value.value + sample.floor_ns + sample.baseline_ns);
    return is_whole ? std::optional{sample} : std::nullopt;
}

/// From floors to the profiled time over the baseline's, which nights without a floor have too.
void to_paired_ratio(NightValue& sample) {
    for (double* figure : {&sample.value.value, &sample.value.low, &sample.value.high}) {
        *figure = (sample.baseline_ns + *figure * sample.floor_ns) /
                  std::max(sample.baseline_ns, sample.floor_ns);
    }
}

Metric metric_of_series(const std::string& name) {
    if (name == counter::instructions_per_range.name) {
        return {.name = name, .kind = Metric::Kind::count, .knee = 20};
    }
    const auto ours = std::ranges::find(our_metrics(), name, &Metric::name);
    return ours != our_metrics().end() ? *ours : metric_named(name);
}

/// Sorts them, and keeps the middle one of each night's.
void keep_one_a_night(std::vector<NightValue>& samples) {
    std::ranges::sort(samples, {}, [](const NightValue& sample) {
        return std::pair{sample.night, sample.value.value};
    });
    std::size_t kept = 0;
    for (std::size_t first = 0, end = 0; first < samples.size(); first = end) {
        while (end < samples.size() && samples[end].night == samples[first].night) {
            ++end;
        }
        samples[kept++] = samples[(first + end - 1) / 2];
    }
    samples.resize(kept);
}

/// Takes out the times under a nanosecond that are far below those before them, and any that no
/// CPU could reach. Returns them.
std::vector<NightValue> take_optimised_away(std::vector<NightValue>& samples) {
    constexpr double least_possible_ns = 1e-3;
    constexpr std::size_t nights_of_level = 5;
    std::vector<NightValue> kept;
    std::vector<NightValue> taken;
    for (const NightValue& sample : samples) {
        bool is_gone = sample.plain < least_possible_ns;
        if (sample.plain < 1 && !kept.empty()) {
            std::vector<double> earlier(std::min(kept.size(), nights_of_level));
            std::ranges::transform(std::span{kept}.last(earlier.size()), earlier.begin(),
                                   &NightValue::plain);
            is_gone = is_gone || seems_optimised_away(median(earlier), sample.plain);
        }
        (is_gone ? taken : kept).push_back(sample);
    }
    samples = std::move(kept);
    return taken;
}

std::string optimised_away_warning(const History& history, const std::string& benchmark,
                                   std::size_t machine, const std::vector<NightValue>& taken) {
    const Night& first = history.nights[taken.front().night];
    return fmt::format(
        "{} was probably optimised away on {} night{} from {}{}, when it took {:.2g} ns on {}. "
        "Those nights are not judged.",
        benchmark, taken.size(), taken.size() == 1 ? "" : "s", format_day(first.date),
        first.commit.empty() ? "" : " at " + first.commit, taken.front().plain,
        history.machines[machine]);
}

}  // namespace

void Samples::add(const Record& record, const RecordRow& row, std::size_t run, std::size_t machine,
                  bool is_trusted) {
    for (const Point& point : row.points) {
        if (!std::isfinite(point.value.value) || (!is_trusted && is_time(point.metric))) {
            continue;
        }
        by_metric_[point.metric][machine].push_back({run, point.plain, point.value});
    }
    if (const std::optional<NightValue> sample = over_floor(record, row, run);
        sample && is_trusted) {
        over_floor_[machine].push_back(*sample);
    }
    if (const double count = record.counter_of(row, counter::instructions_per_range);
        std::isfinite(count)) {
        by_metric_[counter::instructions_per_range][machine].push_back(
            {run, count, {count, count, count}});
    }
}

void Samples::add_overheads(bool in_floors) {
    for (auto& [machine, samples] : over_floor_) {
        if (!in_floors) {
            std::ranges::for_each(samples, to_paired_ratio);
        }
        std::vector<NightValue>& line = by_metric_[counter::overhead_ns][machine];
        line.swap(samples);
        line.insert(line.end(), samples.begin(), samples.end());
    }
}

void Samples::add_series(const std::string& benchmark, std::size_t program, bool is_retired,
                         const Places& places, History& history) && {
    const bool is_over_floor = !by_metric_.contains(counter::overhead_ns);
    add_overheads(is_over_floor);
    for (auto& [name, machines] : by_metric_) {
        const Metric metric = metric_of_series(name);
        const bool is_time = metric.kind == Metric::Kind::time;
        Series series{row_name(benchmark, metric, is_time),  benchmark, metric, program,
                      metric.is_overhead() && is_over_floor, is_retired};
        bool is_nothing = !is_time;
        for (auto& [machine, samples] : machines) {
            for (NightValue& sample : samples) {
                sample.night = places.night_of_run[sample.night];
                is_nothing = is_nothing && sample.plain == 0;
            }
            keep_one_a_night(samples);
            if (is_time && metric.paired == nullptr) {
                const std::vector<NightValue> taken = take_optimised_away(samples);
                if (!taken.empty() && !is_retired) {
                    history.warnings.push_back(optimised_away_warning(
                        history, benchmark, places.of_machine[machine], taken));
                }
            }
            if (!samples.empty()) {
                series.lines.push_back({places.of_machine[machine], std::move(samples)});
            }
        }
        std::ranges::sort(series.lines, {}, &Line::machine);
        if (!is_nothing && !series.lines.empty()) {
            history.series.push_back(std::move(series));
        }
    }
}

}  // namespace tare::harness
