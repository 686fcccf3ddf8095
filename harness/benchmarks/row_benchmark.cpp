#include "harness/benchmarks/row_benchmark.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/benchmarks/passes.hpp"
#include "harness/measure/footprint.hpp"
#include "harness/measure/jitter.hpp"
#include "harness/measure/paired_rounds.hpp"

namespace tare::harness {
namespace {

/// Those that some rows have no value for.
constexpr std::array counter_names{
    "allocs_per_range", "background_ns",    "baseline_max_ns", "baseline_ns",
    "baseline_p50_ns",  "baseline_p999_ns", "baseline_p99_ns", "baseline_stddev_ns",
    "bound_ns",         "bytes_per_range",  "clock_read_ns",   "clock_recorded_ns",
    "clock_step_ns",    "clock_true_ns",    "dropped",         "first_range_ns",
    "known_ns",         "noise_pct",        "overhead_pct",    "p999_ns",
    "p99_ns",           "page_faults",      "peak_bytes",      "range_max_ns",
    "range_p99999_ns",  "range_p999_ns",    "refill_max_ns",   "stop_ns"};

/// Runs all the samples as one batch of the library's loop, with its CPU timer on only during the
/// subject's turns.
Overhead run_batch(const Trial& trial, const Plan& plan, std::size_t samples,
                   benchmark::State& state) {
    const auto batch = static_cast<benchmark::IterationCount>(samples * plan.iterations);

    Overhead overhead{};
    while (state.KeepRunningBatch(batch)) {
        state.PauseTiming();
        PairedRounds rounds{trial, plan};
        for (std::size_t sample = 0; sample < samples; ++sample) {
            rounds.take_sample([&](bool on) { on ? state.ResumeTiming() : state.PauseTiming(); });
        }
        overhead = rounds.result();
        state.SetIterationTime(overhead.instrumented_ns * static_cast<double>(batch) / 1e9);
        state.ResumeTiming();
    }
    return overhead;
}

void add_spread(Counters& counters, const std::string& prefix, const Spread& spread) {
    counters[prefix + "p50_ns"] = spread.p50;
    counters[prefix + "p99_ns"] = spread.p99;
    counters[prefix + "p999_ns"] = spread.p999;
    counters[prefix + "max_ns"] = spread.max;
    counters[prefix + "stddev_ns"] = spread.stddev;
}

Counters make_counters(double units, const Overhead& overhead, const Jitter& jitter,
                       const Footprint& footprint) {
    const Estimate& added = overhead.per_unit_ns;
    Counters counters{{"baseline_ns", overhead.baseline_ns},
                      {"ranges", units},
                      {"overhead_ns", added.value},
                      {"overhead_lo_ns", added.low},
                      {"overhead_hi_ns", added.high},
                      {"overhead_pct", 100 * added.value * units / overhead.baseline_ns},
                      {"floor_ns", overhead.floor_ns},
                      {"floor_ratio", added.value / overhead.floor_ns},
                      {"stop_ns", overhead.stop_ns},
                      {"noise_pct", 100 * overhead.noise},
                      {"jitter_samples", static_cast<double>(jitter.samples)},
                      {"bytes_per_range", footprint.bytes},
                      {"allocs_per_range", footprint.allocations},
                      {"page_faults", 1000 * footprint.faults},
                      {"dropped", footprint.dropped}};
    add_spread(counters, "", jitter.subject);
    add_spread(counters, "baseline_", jitter.baseline);
    return counters;
}

}  // namespace

RowTrial::RowTrial(const RowSpec& row)
    : workload_{row.scenario->make()},
      subject_{row.variant->make()},
      trial_{*subject_, row.family->variants.front().make()->loop(), workload_,
             row.family->unit == units::call ? 1 : scenarios::count_ranges(workload_)} {
    subject_->meet(row.scenario->make);
}

/// Large enough to satisfy the library at once: it would otherwise re-enter the row several times
/// while it looks for an iteration count.
void RowBenchmark::size_batch(const Trial& trial, benchmark::IterationCount wanted) {
    constexpr double margin = 1.5;
    const bool is_first = samples_ == 0;
    if (is_first) {
        plan_ = make_plan(trial, row_.family->least_sample_bytes);
    }
    const double warm_up_ns = PairedRounds{trial, plan_}.take_sample([](bool) {});
    const double for_time = is_first ? margin * min_seconds_ * 1e9 / std::max(warm_up_ns, 1.0) : 0;
    const double for_count = static_cast<double>(wanted) / static_cast<double>(plan_.iterations);
    samples_ = std::max({samples_, PairedRounds::least_samples,
                         static_cast<std::size_t>(std::ceil(std::max(for_time, for_count)))});
}

Counters RowBenchmark::measure_trial(benchmark::State& state) {
    const RowTrial owner{row_};
    const Trial& trial = owner.trial();
    size_batch(trial, state.max_iterations);
    const Overhead overhead = run_batch(trial, plan_, samples_, state);
    const Jitter jitter = measure_jitter(trial, plan_);
    Counters counters = make_counters(static_cast<double>(trial.units), overhead, jitter,
                                      measure_footprint(trial, plan_));
    counters["whole_blocks"] = plan_.whole_blocks ? 1 : 0;
    if (row_.variant->add_counters) {
        row_.variant->add_counters(counters);
    }
    return counters;
}

void RowBenchmark::measure(benchmark::State& state) {
    Counters counters = row_.has_trial() ? measure_trial(state)
                                         : measure_passes(*row_.variant, *row_.scenario, state);
    // Every row must have the same counters, or the library's CSV writer aborts.
    for (const char* name : counter_names) {
        counters.try_emplace(name, 0);
    }
    if (row_.instructions_per_unit) {
        counters["instructions_per_range"] = *row_.instructions_per_unit;
    }
    state.counters.insert(counters.begin(), counters.end());
}

}  // namespace tare::harness
