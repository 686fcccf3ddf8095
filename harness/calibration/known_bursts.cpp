// A plain Google Benchmark program. In the row bursts/N, one call in N has a burst of work, which
// adds `extra_percent` to the mean. The variable KNOWN_STEPS is the work between two bursts.
// Counting starts anew in each run, so every run lacks its last burst: the hardest case.

#include <cstdint>
#include <cstdlib>

#include <benchmark/benchmark.h>

extern const int extra_percent;

namespace {

[[gnu::noinline]] void work(std::int64_t steps) {
    for (std::int64_t step = 0; step < steps; ++step) {
        std::int64_t kept = step;
        benchmark::DoNotOptimize(kept);
    }
}

[[maybe_unused]] void bursts(benchmark::State& state) {
    const char* const given = std::getenv("KNOWN_STEPS");
    const std::int64_t steps = given != nullptr ? std::strtoll(given, nullptr, 10) : 1'000'000;
    const std::int64_t period = state.range(0);
    for (std::int64_t calls = 1; state.KeepRunning(); ++calls) {
        work(steps / period);
        if (calls % period == 0) {
            work(steps * extra_percent / 100);
        }
    }
}

#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
BENCHMARK(bursts)->Arg(100)->Arg(1000)->Arg(10'000);
#endif

}  // namespace
