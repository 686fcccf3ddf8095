// A Google Benchmark program whose times are made up. Run as "new", it behaves differently.

#include <cstdlib>
#include <iostream>
#include <string>

#include <benchmark/benchmark.h>

namespace {

void add([[maybe_unused]] const char* name, double seconds, bool crashes = false) {
    [[maybe_unused]] const auto body = [=](benchmark::State& state) {
        if (crashes) {
            std::cerr << "out of luck\n";
            std::_Exit(3);
        }
        while (state.KeepRunning()) {
            state.SetIterationTime(seconds);
        }
    };
#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
    benchmark::RegisterBenchmark(name, body)->UseManualTime();
#endif
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) {
    const bool is_new = std::string{argv[0]}.ends_with("new");
    std::cout << "a line of logging\n";
    add("same<int>(a+b)[1]", 0.01);
    add("slowed", is_new ? 0.0105 : 0.01);
    add("crashes", 0.01, is_new);
    add(is_new ? "added" : "removed", 0.01);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
