#include "harness/history/history.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

#include "harness/judge/pooling.hpp"
#include "harness/judge/trust.hpp"
#include "harness/runs/platform.hpp"

namespace tare::harness {
namespace {

auto order_of(const Night& night) { return std::tie(night.date, night.measured, night.commit); }

bool is_one_night(const Night& a, const Night& b) {
    const auto is_near = [](Date x, Date y) {
        return std::chrono::abs(x - y) < std::chrono::hours{12};
    };
    return !a.commit.empty() && a.commit == b.commit && is_near(a.date, b.date) &&
           is_near(a.measured, b.measured);
}

/// Sorts them, and keeps the middle one of each night's.
void settle(std::vector<NightValue>& samples) {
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

/// Records that an earlier tare added do not say so, but they hold the self-checks' counters.
std::string distrust_of(const Record& record) {
    std::string why = fact_in(record.context, context_key::distrust);
    for (auto row = record.rows.begin(); why.empty() && row != record.rows.end(); ++row) {
        why = failed_self_check(row->entry.name, row->entry.counters);
    }
    return why;
}

class Loader {
public:
    void add(Record record) {
        const Night night{record.commit, record.date, record.measured};
        const bool has_tables = std::ranges::any_of(
            record.rows, [](const RecordRow& row) { return !row.entry.counters.empty(); });
        const bool is_latest =
            has_tables && (!history_.latest || order_of(latest_) < order_of(night));
        if (is_latest) {  // First, as it may throw.
            keep_tables(record);
            latest_ = night;
        }
        runs_.push_back(night);
        const std::string distrust = distrust_of(record);
        if (!distrust.empty()) {
            history_.warnings.push_back(fmt::format(
                "the times of the run of {}{} are left out, because {}", format_day(record.date),
                record.commit.empty() ? "" : " at " + record.commit, distrust));
        }
        const std::string name = record.machine.empty() ? "an unknown machine" : record.machine;
        const bool has_new_threads = divides_by_threads(record.context) == false;
        for (const RecordRow& row : record.rows) {
            const std::size_t run = runs_.size() - 1;
            Known& known =
                benchmarks_.try_emplace(row.entry.name, Known{{}, run, run, {}}).first->second;
            known.first_run =
                order_of(night) < order_of(runs_[known.first_run]) ? run : known.first_run;
            if (order_of(runs_[known.last_run]) <= order_of(night)) {
                known.last_run = run;
                known.error = row.entry.is_skipped ? "" : row.entry.error;
            }
            const std::size_t machine = index_of(row.entry.is_threaded && has_new_threads
                                                     ? name + ", threads timed as from 1.9.0"
                                                     : name);
            for (const Point& point : row.points) {
                if (std::isfinite(point.value.value) &&
                    (distrust.empty() || !is_time(point.metric))) {
                    known.samples[point.metric][machine].push_back({run, point.plain, point.value});
                }
            }
        }
    }

    History finish() && {
        const std::vector<std::size_t> night_of = find_nights();
        std::size_t last_arrival = 0;
        for (const auto& [benchmark, known] : benchmarks_) {
            last_arrival = std::max(last_arrival, night_of[known.first_run]);
        }
        for (auto& [benchmark, known] : benchmarks_) {
            const std::size_t last = night_of[known.last_run];
            const std::string& newest = history_.nights.back().commit;
            // A new name may be this one renamed. Otherwise a filter may have left it out for once.
            const bool is_gone = last_arrival > last || last + 3 < history_.nights.size();
            const bool is_retired =
                is_gone && (newest.empty() || history_.nights[last].commit != newest);
            if (!is_retired && !known.error.empty()) {
                history_.warnings.push_back(
                    fmt::format("{} failed in its latest run: {}", benchmark, known.error));
            }
            for (auto& [metric, machines] : known.samples) {
                add_series(benchmark, metric, machines, night_of, is_retired);
            }
        }
        std::ranges::stable_sort(history_.series, {}, &Series::name);
        return std::move(history_);
    }

private:
    using ByMachine = std::map<std::size_t, std::vector<NightValue>>;
    struct Known {
        std::map<std::string, ByMachine> samples;
        std::size_t first_run;
        std::size_t last_run;
        std::string error;
    };

    void keep_tables(Record& record) {
        std::vector<Entry> entries(record.rows.size());
        std::ranges::transform(record.rows, entries.begin(), &RecordRow::entry);
        record.context[context_key::commit] = record.commit;
        history_.latest = pool_run({{record.context, std::move(entries), {}}});
    }

    std::size_t index_of(const std::string& machine) {
        const auto [found, is_new] = machines_.try_emplace(machine, machines_.size());
        if (is_new) {
            history_.machines.push_back(machine);
        }
        return found->second;
    }

    /// Returns each run's night.
    std::vector<std::size_t> find_nights() {
        std::vector<std::size_t> order(runs_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::size_t run) { return order_of(runs_[run]); });
        std::vector<std::size_t> night_of(runs_.size());
        for (const std::size_t run : order) {
            if (history_.nights.empty() || !is_one_night(history_.nights.back(), runs_[run])) {
                history_.nights.push_back(runs_[run]);
            }
            night_of[run] = history_.nights.size() - 1;
        }
        return night_of;
    }

    void add_series(const std::string& benchmark, const std::string& name, ByMachine& machines,
                    const std::vector<std::size_t>& night_of, bool is_retired) {
        const auto ours = std::ranges::find(our_metrics(), name, &Metric::name);
        const Metric metric = ours != our_metrics().end() ? *ours : metric_named(name);
        Series series{
            row_name(benchmark, metric, metric.kind == Metric::Kind::time), metric, {}, is_retired};
        bool is_nothing = metric.kind != Metric::Kind::time;
        for (auto& [machine, samples] : machines) {
            for (NightValue& sample : samples) {
                sample.night = night_of[sample.night];
                is_nothing = is_nothing && sample.plain == 0;
            }
            settle(samples);
            series.lines.push_back({machine, std::move(samples)});
        }
        if (!is_nothing) {
            history_.series.push_back(std::move(series));
        }
    }

    History history_;
    std::vector<Night> runs_;
    Night latest_{};
    std::map<std::string, std::size_t> machines_;
    std::map<std::string, Known> benchmarks_;
};

}  // namespace

History load_history(const Store& store) {
    Loader loader;
    std::vector<std::string> damaged;
    store.read_records([&](Record record) { loader.add(std::move(record)); }, damaged);
    History history = std::move(loader).finish();
    history.acceptances = store.read_acceptances(damaged);
    history.warnings.insert(history.warnings.begin(), damaged.begin(), damaged.end());
    return history;
}

}  // namespace tare::harness
