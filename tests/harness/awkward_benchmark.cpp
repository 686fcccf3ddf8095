// A Google Benchmark program whose times are made up, and which makes comparing it hard in the way
// that the variable AWKWARD names. Run as "new", it is 50% slower.

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <string>
#include <thread>
#include <utility>

#include <benchmark/benchmark.h>

namespace {

/// `first_seconds` is called once in each call of the benchmark, and adds to its first iteration.
/// `burst_seconds` adds to every 500th.
void add(
    [[maybe_unused]] const char* name, double seconds,
    const std::function<double()>& first_seconds = [] { return 0.0; }, double burst_seconds = 0) {
    [[maybe_unused]] const auto body = [=](benchmark::State& state) {
        int calls = 0;
        for (double more = first_seconds(); state.KeepRunning();) {
            more += ++calls % 500 == 0 ? burst_seconds : 0;
            state.SetIterationTime(seconds + std::exchange(more, 0));
        }
    };
#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
    benchmark::RegisterBenchmark(name, body)->UseManualTime();
#endif
}

double crash() {
    std::cerr << "the fixture, whose path is long enough to be cut from a table, is missing\n";
    std::_Exit(3);
}

/// Leaves a temporary file, and says so in the file "hanging".
double hang() {
    const char* const folder = std::getenv("TMPDIR");
    std::ofstream{std::string{folder != nullptr ? folder : "."} + "/left"} << '\n';
    std::ofstream{"hanging"} << getpid() << '\n';
    while (true) {
        pause();  // Any signal with a handler ends one pause.
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) {
    const bool is_new = std::string{argv[0]}.ends_with("new");
    const char* const variable = std::getenv("AWKWARD");
    const std::string how = variable != nullptr ? variable : "";
    const double seconds = is_new ? 1.5e-4 : 1e-4;
    if (how == "unsteady") {
        add("once", seconds, [] {
            static double left = 30;
            return std::exchange(left, 0);
        });
        add("in_each_call", seconds, [] { return 0.02; });
        add("bursts", 1e-4, [] { return 0.0; }, is_new ? 0.025 : 0);
    } else if (how == "all_crash" && !is_new) {
        add("sort", seconds, crash);
        add("quick_sort", seconds, crash);
    } else if (how == "crash_together" && is_new) {
        static bool has_sorted = false;
        add("quick_sort", seconds, [] {
            has_sorted = true;
            return 0.0;
        });
        add("sort", seconds, [] { return has_sorted ? crash() : 0; });
    } else if (how == "hang" && !is_new) {
        add("quick_sort", seconds, hang);
        add("sort", seconds);
    } else if (how == "many") {
        // One more than a process is given, however slowly it starts.
        for (int row = 0; row < 51; ++row) {
            add(std::to_string(row).c_str(), seconds);
        }
    } else if (how == "one_crash" && !is_new) {
        add("quick_sort", seconds, crash);
        add("sort", seconds);
    } else {
        add("quick_sort", seconds);
        add("sort", seconds);
    }
    // A start this slow makes two benchmarks share a process.
    if (how == "one_crash" || how == "crash_together") {
        std::this_thread::sleep_for(std::chrono::milliseconds{110});
    }
    if (how == "chatty") {
        std::cout << "process " << getpid() << "\nloading for " << getpid() << "... ";
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    if (how == "chatty") {
        std::cout << "done with " << getpid() << '\n';
    }
}
