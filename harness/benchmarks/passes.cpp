#include "harness/benchmarks/passes.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "harness/measure/floor.hpp"
#include "harness/measure/trial.hpp"
#include "harness/stats/estimate.hpp"
#include "harness/stats/spread.hpp"

namespace tare::harness {
namespace {

double time_floor() {
    Workload none;
    const Loop loop = floor_loop();
    const double start = now_ns();
    loop(none, floor_pairs);
    return (now_ns() - start) / floor_pairs;
}

Counters pool(const std::vector<Pass>& passes) {
    std::map<std::string, std::vector<double>> values;
    std::vector<double> times;
    std::vector<double> added;
    for (Pass pass : passes) {
        times.push_back(pass.time_ns);
        added.push_back((pass.time_ns - pass.counters["baseline_ns"]) / pass.counters["ranges"]);
        for (const auto& [name, value] : pass.counters) {
            values[name].push_back(value);
        }
    }
    const Estimate overhead = estimate_trimmed_mean(added);
    const Spread spread = spread_of(times);
    Counters counters{{"overhead_ns", overhead.value},
                      {"overhead_lo_ns", overhead.low},
                      {"overhead_hi_ns", overhead.high},
                      {"p50_ns", passes.size() < samples_needed(0.5) ? 0 : spread.p50},
                      {"max_ns", spread.max},
                      {"stddev_ns", spread.stddev},
                      {"jitter_samples", static_cast<double>(passes.size())},
                      {"whole_blocks", 1}};
    for (const auto& [name, each] : values) {
        counters[name] = name == "peak_bytes" ? std::ranges::max(each) : median(each);
    }
    counters["floor_ratio"] = overhead.value / counters["floor_ns"];
    if (counters["baseline_ns"] > 0) {
        counters["overhead_pct"] =
            100 * overhead.value * counters["ranges"] / counters["baseline_ns"];
    }
    return counters;
}

}  // namespace

Counters measure_passes(const Variant& variant, const Scenario& scenario, benchmark::State& state) {
    const Timed timed = [&](const std::function<void()>& work) {
        state.ResumeTiming();
        const double start = now_ns();
        work();
        const double elapsed = now_ns() - start;
        state.PauseTiming();
        return elapsed;
    };
    const auto batch = std::max(static_cast<benchmark::IterationCount>(variant.least_passes),
                                state.max_iterations);
    Counters counters;
    while (state.KeepRunningBatch(batch)) {
        state.PauseTiming();
        std::vector<Pass> passes;
        while (std::ssize(passes) < batch) {
            Pass& pass = passes.emplace_back(variant.pass(scenario, timed));
            pass.counters["floor_ns"] = time_floor();
        }
        counters = pool(passes);
        const double each_ns =
            counters["baseline_ns"] + counters["overhead_ns"] * counters["ranges"];
        state.SetIterationTime(each_ns * static_cast<double>(batch) / 1e9);
        state.ResumeTiming();
    }
    return counters;
}

}  // namespace tare::harness
