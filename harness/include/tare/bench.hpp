#pragma once

// Link tare::bench for this header.

#include <functional>
#include <string>
#include <vector>

#include <tare/detail/bench_row.hpp>

namespace tare {

/// A benchmark program of your own, with bench_profiler's method, flags and tables.
class Bench {
public:
    /// A row beside tare's, on each scenario. `Profiler` has these static functions:
    ///
    ///     void begin(const char* name);  // The text lasts as long as the process.
    ///     void end();
    ///
    /// It may also have `start()` and `stop()`, which come around each sample, and `recorded()`,
    /// the count of ranges since the start, by which each sample is then checked. With
    /// `self_ns(name)`, the self time of a name since the start, it is scored for accuracy too.
    template <class Profiler>
    void add_profiler(std::string name) {
        rows_.push_back(detail::profiler_row<Profiler>(std::move(name)));
    }

    /// A row for tare's recorder with one part exchanged: a clock, or an allocation, names or
    /// shapes strategy.
    template <class Strategy>
    void add_strategy() {
        rows_.push_back(detail::strategy_row<Strategy>());
    }

    /// A table of what recording adds to `iteration`, which makes some of tare's ranges. If their
    /// number varies from call to call, the table goes by the mean.
    void add_workload(std::string name, std::function<void()> iteration) {
        workloads_.push_back({std::move(name), std::move(iteration)});
    }

    /// Returns the exit status.
    [[nodiscard]] int run(int argc, char** argv) const {
        return detail::run_bench(argc, argv, detail::standard_loops(), rows_, workloads_);
    }

private:
    std::vector<detail::BenchRow> rows_;
    std::vector<detail::BenchWorkload> workloads_;
};

}  // namespace tare
