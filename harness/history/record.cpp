#include "harness/history/record.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/metric.hpp"
#include "harness/runs/platform.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

RecordRow row_from(const Benchmark& benchmark) {
    RecordRow row;
    row.entry.name = benchmark.name;
    row.entry.is_threaded = benchmark.first().is_threaded;
    if (const Entry* const trouble = benchmark.trouble()) {
        row.entry.error = trouble->error;
        row.entry.is_skipped = trouble->is_skipped;
        return row;
    }
    for (const Metric& metric : default_metrics(benchmark.first())) {
        if (const std::vector<Reading> readings = read_metric(metric, benchmark);
            !readings.empty()) {
            const Uncertain pooled = pool(judged_of(readings));
            const double half = std::min(reach(pooled, 0.025), 5.0);
            const auto undone = [&](double off) {
                return exp_with_knee(pooled.value + off, metric.knee);
            };
            row.points.push_back(
                {metric.name, median_plain(readings), {undone(0), undone(-half), undone(half)}});
        }
    }
    return row;
}

/// For the tables of the latest run.
void add_counters(const std::vector<Results>& processes, Record& record) {
    std::map<std::string, Row> rows;
    for (const Row& row : run_of(processes).rows) {
        rows[row.name()] = row;
    }
    for (RecordRow& row : record.rows) {
        const Row& pooled = rows[short_name(row.entry.name)];
        row.entry.counters = pooled.counters;
        row.entry.real_time_ns = pooled.real_time_ns;
    }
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
    for (const Benchmark& benchmark : benchmarks_of(processes)) {
        record.rows.push_back(row_from(benchmark));
    }
    const auto is_ours = [](const RecordRow& row) {
        return row.points.empty() || row.points.front().metric == "overhead_ns";
    };
    if (context.contains(context_key::format) && std::ranges::all_of(record.rows, is_ours)) {
        add_counters(processes, record);
    }
    return record;
}

}  // namespace tare::harness
