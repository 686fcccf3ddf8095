// A Google Benchmark program with real functions and made-up times. With SLOWER defined, both of
// its benchmarks report 50% more time, but only checksum() and the untimed set-up do more.

#include <benchmark/benchmark.h>

#ifdef SLOWER
constexpr bool is_slower = true;
#else
constexpr bool is_slower = false;
#endif

namespace {

[[gnu::always_inline]] inline void spin(int steps) {
    for (int step = 0; step < steps; ++step) {
        benchmark::DoNotOptimize(step);
    }
}

[[gnu::noinline]] void load_input() { spin(is_slower ? 2'000'000 : 1'000'000); }
[[gnu::noinline]] void reset_input() { spin(is_slower ? 5000 : 10); }
[[gnu::noinline]] void tokenize() { spin(3000); }
[[gnu::noinline]] void checksum() { spin(is_slower ? 300 : 100); }

[[maybe_unused]] void parse(benchmark::State& state, bool has_checksum) {
    load_input();
    while (state.KeepRunning()) {
        state.PauseTiming();
        reset_input();
        state.ResumeTiming();
        tokenize();
        if (has_checksum) {
            checksum();
        }
        state.SetIterationTime(is_slower ? 0.003 : 0.002);
    }
}

#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
BENCHMARK_CAPTURE(parse, checked, true)->UseManualTime();
BENCHMARK_CAPTURE(parse, unchecked, false)->UseManualTime();
#endif

}  // namespace

BENCHMARK_MAIN();
