#include "harness/history/record.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/judge/metric.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/trust.hpp"
#include "harness/runs/platform.hpp"
#include "harness/runs/results.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

RecordRow row_from(const Row& benchmark, bool keeps_counters) {
    RecordRow row;
    row.entry.name = benchmark.name;
    row.entry.is_threaded = benchmark.is_threaded;
    if (!benchmark.is_measured()) {
        row.entry.error = benchmark.reason;
        row.entry.is_skipped = benchmark.status == Status::unavailable;
        return row;
    }
    if (keeps_counters) {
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

}  // namespace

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
    const std::optional<Date> placed = date.empty() ? measured : parse_date(date);
    if (!placed) {
        throw std::runtime_error{
            date.empty()
                ? "the run does not say when it was made. Give --date"
                : fmt::format(
                      "--date {}: expected a date such as 2026-01-31 or 2026-01-31T04:05:06Z",
                      date)};
    }
    Record record{commit.empty() ? own_commit : commit,
                  *placed,
                  measured.value_or(*placed),
                  machine_of(context),
                  context,
                  {}};
    record.commit = record.commit == "unknown" ? "" : record.commit;
    check_commit(record.commit);
    record.context.erase("executable");  // A history may be published, and this is a private path.
    std::vector<Row> rows = pool_rows(processes);
    note_distrust(record.context, why_distrusted(processes, rows));
    // The counters are for the tables of the latest run, which must be able to show them.
    const bool has_tables =
        context.contains(context_key::format) && std::ranges::all_of(rows, [](const Row& row) {
            return !row.is_measured() || has_overhead(row.counters);
        });
    if (has_tables) {
        rows = run_of(processes, std::move(rows)).rows;
    }
    for (const Row& row : rows) {
        if (!row.processes.empty()) {
            record.rows.push_back(row_from(row, has_tables));
        }
    }
    return record;
}

}  // namespace tare::harness
