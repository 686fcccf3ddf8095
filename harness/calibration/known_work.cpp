// A plain Google Benchmark program. An iteration runs a model 100 times, and `extra_percent` more,
// so builds differ by exactly that and by nothing in their code.

#include <benchmark/benchmark.h>

#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

extern const int extra_percent;

namespace tare::scenarios {
namespace {

template <class Probe>
void repeat(benchmark::State& state, Workload& workload, int percent) {
    while (state.KeepRunning()) {
        iterate<Probe>(workload, 100 + static_cast<std::size_t>(percent));
    }
}

[[maybe_unused]] void plain(benchmark::State& state, Workload workload) {
    repeat<NoProbe<>>(state, workload, extra_percent);
}

[[maybe_unused]] void profiled(benchmark::State& state, Workload workload) {
    const Recording recording{{.memory_limit = 1 << 20, .when_full = WhenFull::keep_newest}};
    repeat<PushPopProbe>(state, workload, extra_percent);
}

/// For comparing two rows of one process.
[[maybe_unused]] void pair(benchmark::State& state, int percent) {
    Workload workload = make_deep_wide(1);
    repeat<NoProbe<>>(state, workload, percent);
}

#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
BENCHMARK_CAPTURE(plain, elementwise, make_elementwise());
BENCHMARK_CAPTURE(plain, deep_wide, make_deep_wide(1));
BENCHMARK_CAPTURE(plain, deep_wide_8, make_deep_wide(8));
BENCHMARK_CAPTURE(plain, deep_wide_20, make_deep_wide(20));
BENCHMARK_CAPTURE(plain, lstm, make_lstm(small_lstm));
BENCHMARK_CAPTURE(profiled, elementwise, make_elementwise());
BENCHMARK_CAPTURE(profiled, deep_wide, make_deep_wide(1));
BENCHMARK_CAPTURE(profiled, deep_wide_8, make_deep_wide(8));
BENCHMARK_CAPTURE(profiled, deep_wide_20, make_deep_wide(20));
BENCHMARK_CAPTURE(profiled, lstm, make_lstm(small_lstm));
BENCHMARK_CAPTURE(pair, base, 0);
BENCHMARK_CAPTURE(pair, plus_0, 0);
BENCHMARK_CAPTURE(pair, plus_1, 1);
#endif

}  // namespace
}  // namespace tare::scenarios
