#include "harness/history/history.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

#include <fmt/format.h>

#include "harness/history/commit_places.hpp"
#include "harness/history/newest_runs.hpp"
#include "harness/history/samples.hpp"
#include "harness/runs/platform.hpp"

namespace tare::harness {
namespace {

bool is_one_day(const Night& a, const Night& b) {
    const auto is_near = [](Date x, Date y) {
        return std::chrono::abs(x - y) < std::chrono::hours{12};
    };
    return is_near(a.date, b.date) && is_near(a.measured, b.measured);
}

}  // namespace

class HistoryBuilder::Gathered {
public:
    void add(Record record) {
        const std::size_t run = runs_.size();
        runs_.push_back({record.commit, record.date, record.measured});
        same_program_.push_back(run);
        commits_.note(record);
        const std::string name = record.machine.empty() ? "an unknown machine" : record.machine;
        const std::size_t machine = index_of(name, record.measured);
        const std::string distrust = fact_in(record.context, context_key::distrust);
        if (!distrust.empty()) {
            history_.distrusted.push_back({run, machine, distrust});
        }
        const bool has_new_threads = divides_by_threads(record.context) == false;
        for (const RecordRow& row : record.rows) {
            const std::size_t line =
                row.entry.is_threaded && has_new_threads
                    ? index_of(name + ", threads timed as from 1.9.0", record.measured)
                    : machine;
            note(row.entry, run).samples.add(record, row, run, line, distrust.empty());
        }
        newest_runs_.offer(std::move(record), machine);
    }

    History finish() && {
        const Places places{find_nights(), order_machines()};
        for (auto& [name, benchmark] : benchmarks_) {
            const auto [first, last] =
                std::ranges::minmax(benchmark.runs, {}, [&](std::size_t run) {
                    return std::tuple{places.night_of_run[run], runs_[run].measured, run};
                });
            benchmark.first_run = first;
            benchmark.last_run = last;
        }
        for (DistrustedRun& run : history_.distrusted) {
            run = {places.night_of_run[run.night], places.of_machine[run.machine], run.why};
        }
        std::ranges::sort(history_.distrusted, std::greater{}, &DistrustedRun::night);

        const std::map<std::size_t, ProgramNights> programs = find_programs(places.night_of_run);
        std::map<std::string, Benchmark> by_name;
        for (auto& [name, benchmark] : benchmarks_) {
            by_name.emplace(name, std::move(benchmark));
        }
        std::set<std::string> retired;
        for (auto& [name, benchmark] : by_name) {
            const ProgramNights& program = programs.at(program_of(benchmark.first_run));
            const bool is_retired = is_gone(places.night_of_run[benchmark.last_run], program);
            if (is_retired) {
                retired.insert(name);
            } else if (benchmark.errors.contains(benchmark.last_run)) {
                history_.warnings.push_back(fmt::format("{} failed in its latest run: {}", name,
                                                        benchmark.errors[benchmark.last_run]));
            }
            std::move(benchmark.samples)
                .add_series(name, program.index, is_retired, places, history_);
        }
        std::ranges::stable_sort(history_.series, {}, &Series::name);
        std::move(newest_runs_).finish(retired, places.of_machine, history_);
        return std::move(history_);
    }

private:
    struct Benchmark {
        std::vector<std::size_t> runs;
        /// By run.
        std::map<std::size_t, std::string> errors;
        // Known only once every run has its night.
        std::size_t first_run = 0;
        std::size_t last_run = 0;
        Samples samples;
    };

    /// The nights of one program, and the last of them on which it had a new benchmark.
    struct ProgramNights {
        std::size_t index;
        std::vector<std::size_t> nights{};
        std::size_t last_arrival = 0;
    };

    Benchmark& note(const Entry& entry, std::size_t run) {
        Benchmark& known = benchmarks_[entry.name];
        known.runs.push_back(run);
        same_program_[program_of(run)] = program_of(known.runs.front());
        if (!entry.is_skipped && !entry.error.empty()) {
            known.errors[run] = entry.error;
        }
        return known;
    }

    /// The one run that stands for all of that run's program.
    std::size_t program_of(std::size_t run) {
        while (same_program_[run] != run) {
            run = same_program_[run] = same_program_[same_program_[run]];
        }
        return run;
    }

    std::size_t index_of(const std::string& machine, Date measured) {
        auto& [first, index] =
            machines_.try_emplace(machine, measured, machines_.size()).first->second;
        first = std::min(first, measured);
        return index;
    }

    /// Returns each machine's place.
    std::vector<std::size_t> order_machines() {
        std::multimap<Date, std::string> by_date;
        for (const auto& [name, first_and_index] : machines_) {
            by_date.emplace(first_and_index.first, name);
        }
        std::vector<std::size_t> places(machines_.size());
        for (const auto& [date, name] : by_date) {
            places[machines_[name].second] = history_.machines.size();
            history_.machines.push_back(name);
        }
        return places;
    }

    /// For each run that measured a commit again after its program had gone on to another, the last
    /// run of that commit that came in time.
    std::map<std::size_t, std::size_t> find_reruns(std::span<const std::size_t> by_date) {
        std::map<std::size_t, std::size_t> reruns;
        std::map<std::size_t, std::size_t> newest_of_program;
        std::map<std::pair<std::size_t, CommitPlaces::Place>, std::size_t> last_of_commit;
        for (const std::size_t run : by_date) {
            const std::size_t program = program_of(run);
            const auto [last, is_new] =
                last_of_commit.try_emplace({program, commits_.place_of(runs_[run])}, run);
            if (is_new || last->second == newest_of_program[program]) {
                last->second = newest_of_program[program] = run;
            } else {
                reruns[run] = last->second;
            }
        }
        return reruns;
    }

    /// Returns each run's night.
    std::vector<std::size_t> find_nights() {
        std::vector<std::size_t> by_date(runs_.size());
        std::iota(by_date.begin(), by_date.end(), 0);
        std::ranges::stable_sort(by_date, {}, [&](std::size_t run) {
            return std::tie(runs_[run].date, runs_[run].measured, runs_[run].commit);
        });
        const std::map<std::size_t, std::size_t> reruns = find_reruns(by_date);
        std::vector<Night>& nights = history_.nights;
        std::vector<std::size_t> night_of(runs_.size());
        for (const std::size_t run : by_date) {
            if (const auto rerun = reruns.find(run); rerun != reruns.end()) {
                night_of[run] = night_of[rerun->second];
                continue;
            }
            const Night& own = runs_[run];
            if (nights.empty() || own.commit.empty() || !is_one_day(nights.back(), own) ||
                commits_.place_of(nights.back()) != commits_.place_of(own)) {
                nights.push_back(own);
            }
            night_of[run] = nights.size() - 1;
        }
        return night_of;
    }

    /// By program_of().
    std::map<std::size_t, ProgramNights> find_programs(const std::vector<std::size_t>& night_of) {
        std::map<std::size_t, ProgramNights> programs;
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            programs.try_emplace(program_of(run), ProgramNights{programs.size()})
                .first->second.nights.push_back(night_of[run]);
        }
        for (const auto& [name, benchmark] : benchmarks_) {
            std::size_t& last = programs.at(program_of(benchmark.first_run)).last_arrival;
            last = std::max(last, night_of[benchmark.first_run]);
        }
        history_.newest_nights.resize(programs.size());
        for (auto& [run, program] : programs) {
            std::ranges::sort(program.nights);
            program.nights.erase(std::ranges::unique(program.nights).begin(), program.nights.end());
            history_.newest_nights[program.index] = program.nights.back();
        }
        return programs;
    }

    /// A new name may be this one renamed. Otherwise a filter may have left it out for once.
    [[nodiscard]] bool is_gone(std::size_t last_seen, const ProgramNights& program) const {
        const auto missed =
            program.nights.end() - std::ranges::upper_bound(program.nights, last_seen);
        const std::string& newest = history_.nights[program.nights.back()].commit;
        return (program.last_arrival > last_seen || missed >= 3) &&
               (newest.empty() || history_.nights[last_seen].commit != newest);
    }

    History history_;
    std::vector<Night> runs_;
    /// For each run, another of its program: a disjoint-set forest.
    std::vector<std::size_t> same_program_;
    /// When each first measured, and its index until they are ordered.
    std::map<std::string, std::pair<Date, std::size_t>> machines_;
    std::unordered_map<std::string, Benchmark> benchmarks_;
    CommitPlaces commits_;
    NewestRuns newest_runs_{commits_};
};

HistoryBuilder::HistoryBuilder() : gathered_{std::make_unique<Gathered>()} {}

HistoryBuilder::~HistoryBuilder() = default;

void HistoryBuilder::add(Record record) { gathered_->add(std::move(record)); }

History HistoryBuilder::finish() && { return std::move(*gathered_).finish(); }

History load_history(const Store& store) {
    HistoryBuilder builder;
    std::vector<std::string> damaged;
    store.read_records([&](Record record) { builder.add(std::move(record)); }, damaged);
    History history = std::move(builder).finish();
    history.acceptances = store.read_acceptances(damaged);
    history.warnings.insert(history.warnings.begin(), damaged.begin(), damaged.end());
    return history;
}

}  // namespace tare::harness
