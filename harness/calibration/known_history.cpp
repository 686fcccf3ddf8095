// Usage: known_history DIR RUNS BENCHMARKS
// Writes a made-up history of rows like bench_profiler's, to measure how the history commands
// scale. One benchmark in fifty has a step of 20%, a twentieth of the way in.

#include <cmath>
#include <iostream>
#include <random>

#include <fmt/format.h>

#include "harness/history/store.hpp"
#include "harness/runs/overhead.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {
namespace {

Entry made_up(int benchmark, double ratio, double tail) {
    Entry entry;
    entry.name =
        fmt::format("family_{}/variant_{}/model/manual_time", benchmark / 10, benchmark % 10);
    entry.real_time_ns = 1000 * ratio;
    const double overhead = 100 * (ratio - 1);
    entry.counters = {{counter::ranges, 10},
                      {counter::baseline_ns, 1000},
                      {counter::floor_ns, 20},
                      {counter::p99_ns, 2000 * tail},
                      {counter::baseline_p99_ns, 1200},
                      {counter::bytes_per_range, 12},
                      {counter::allocs_per_range, 0}};
    set_overhead(entry.counters, {overhead, 1, 5}, 1);
    return entry;
}

void write_history(const Store& store, int runs, int benchmarks) {
    std::mt19937 random{1};
    std::lognormal_distribution<double> noise{0, 0.03};
    for (int run = 0; run < runs; ++run) {
        Results results{
            {{context_key::format, std::to_string(run_format_version)},
             {context_key::cpu_model, run % 3 == 0 ? "Made-up CPU B" : "Made-up CPU A"}},
            {},
            {}};
        for (int benchmark = 0; benchmark < benchmarks; ++benchmark) {
            const double step = benchmark % 50 == 0 && run >= runs / 20 ? 1.2 : 1;
            results.entries.push_back(made_up(
                benchmark, (run % 3 == 0 ? 1.7 : 1.3) * step * noise(random), noise(random)));
        }
        const Date date =
            std::chrono::sys_days{std::chrono::year{2020} / 1 / 1} + std::chrono::days{run};
        static_cast<void>(store.add(
            make_record({results}, digest_of(fmt::format("{} commit", run)), format_date(date))));
    }
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    try {
        if (argc != 4) {
            throw std::invalid_argument{"expected DIR RUNS BENCHMARKS"};
        }
        tare::harness::write_history(tare::harness::Store{argv[1]}, std::stoi(argv[2]),
                                     std::stoi(argv[3]));
    } catch (const std::exception& error) {
        std::cerr << "known_history: " << error.what() << '\n';
        return 2;
    }
}
