#include "harness/history/record.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "harness/judge/metric.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/runs/platform.hpp"
#include "harness/runs/results.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

RecordRow row_from(const Row& benchmark) {
    RecordRow row;
    row.entry.name = benchmark.name;
    row.entry.is_threaded = benchmark.is_threaded;
    if (!benchmark.is_measured()) {
        row.entry.error = benchmark.reason;
        row.entry.is_skipped = benchmark.status == Status::unavailable;
        return row;
    }
    if (has_overhead(benchmark.counters)) {
        row.entry.counters = benchmark.counters;
        row.entry.real_time_ns = benchmark.real_time_ns;
    }
    for (const Metric& metric : default_metrics(benchmark)) {
        if (const std::vector<Reading> readings = read_metric(metric, benchmark);
            !readings.empty()) {
            const Uncertain pooled = pool_processes(judged_of(readings));
            const double half = std::min(half_width(pooled, tail_of_95), 5.0);
            const auto undone = [&](double off) {
                return exp_with_knee(pooled.value + off, metric.knee);
            };
            row.points.push_back(
                {metric.name, median_plain(readings), {undone(0), undone(-half), undone(half)}});
        }
    }
    return row;
}

Date date_to_place(const Context& context, const std::string& given) {
    const std::string own = fact_in(context, context_key::date);
    if (given.empty() && own.empty()) {
        throw std::runtime_error{"the run does not say when it was made. Give --date"};
    }
    const std::string& text = given.empty() ? own : given;
    const std::vector<Date> readings = readings_of(text);
    if (readings.size() == 1) {
        return readings.front();
    }
    throw std::runtime_error{fmt::format(
        "{} \"{:.64}\" {}: expected a date such as 2026-01-31 or 2026-01-31T04:05:06Z{}",
        given.empty() ? "the run's date" : "--date", text,
        readings.empty() ? "is not understood"
                         : fmt::format("is ambiguous, as it can be read two ways, as {} or as {}",
                                       format_day(readings[0]), format_day(readings[1])),
        given.empty() ? ". Give --date" : "")};
}

}  // namespace

double Record::counter_of(const RecordRow& row, const Counter& wanted) const {
    const std::string_view name = wanted.name;
    const auto found = std::lower_bound(counters.begin(), counters.end(), name);
    return found != counters.end() && *found == name && !row.counters.empty()
               ? row.counters[static_cast<std::size_t>(found - counters.begin())]
               : no_figure;
}

void Record::pack_counters() {
    std::set<std::string> names;
    for (const RecordRow& row : rows) {
        for (const auto& [name, value] : row.entry.counters) {
            names.insert(name);
        }
    }
    counters.assign(names.begin(), names.end());
    for (RecordRow& row : rows) {
        const Counters own = std::exchange(row.entry.counters, {});
        row.counters.resize(own.empty() ? 0 : counters.size());
        for (std::size_t index = 0; index < row.counters.size(); ++index) {
            row.counters[index] = value_of(own, Counter{counters[index].c_str()});
        }
        if (value_of(own, counter::floor_ns) > 0 && std::isfinite(baseline_per_range_ns(own))) {
            std::erase_if(row.points, [](const Point& point) {
                return point.metric == counter::overhead_ns.name;
            });
        }
    }
}

Entry Record::entry_of(const RecordRow& row) const {
    Entry entry = row.entry;
    for (std::size_t index = 0; index < row.counters.size(); ++index) {
        entry.counters.emplace(counters[index], row.counters[index]);
    }
    if (row.counters.empty() && !row.points.empty()) {
        const Point& first = row.points.front();
        entry.real_time_ns = first.metric == "real_time" ? first.plain : no_figure;
    }
    return entry;
}

void check_commit(const std::string& commit) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_' ||
               letter == '+';
    };
    if (commit.size() > 80 || commit.starts_with('.') || !std::ranges::all_of(commit, is_plain)) {
        throw std::runtime_error{
            fmt::format("\"{:.90}\" is not a commit. Give --commit its hash or a tag", commit)};
    }
}

Record make_record(const std::vector<Results>& processes, const std::string& commit,
                   const std::string& date) {
    const Context& context = processes.front().context;
    const std::string own_commit = fact_in(context, context_key::commit, "unknown");
    require_one_machine(processes);
    if (commit.empty()) {
        require_one_commit(processes);
    }
    const std::optional<Date> measured = parse_date(fact_in(context, context_key::date));
    const Date placed = date_to_place(context, date);
    Record record{commit.empty() ? own_commit : commit,
                  placed,
                  measured.value_or(placed),
                  machine_of(context),
                  context,
                  {}};
    record.commit = record.commit == "unknown" ? "" : record.commit;
    check_commit(record.commit);
    record.context.erase("executable");  // A history may be published, and this is a private path.
    std::vector<Row> rows = pool_rows(processes);
    note_distrust(record.context, why_distrusted(processes, rows));
    if (context.contains(context_key::format) && std::ranges::all_of(rows, [](const Row& row) {
            return !row.is_measured() || has_overhead(row.counters);
        })) {
        rows = run_of(processes, std::move(rows)).rows;  // In the order of its tables.
    }
    for (const Row& row : rows) {
        if (!row.processes.empty()) {
            record.rows.push_back(row_from(row));
        }
    }
    record.pack_counters();
    return record;
}

}  // namespace tare::harness
