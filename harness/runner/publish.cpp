#include <algorithm>
#include <memory>

#include <benchmark/benchmark.h>

#include "harness/runner/benchmark_versions.hpp"
#include "harness/runner/measured_run.hpp"

namespace tare::harness {
namespace {

using benchmark::BenchmarkReporter;

/// Google Benchmark takes a manual real time, but no manual CPU time. So that travels as a counter,
/// whose aggregates it then computes, and Relay puts it in its place.
constexpr const char* cpu_time_counter = "tare_cpu_time_ns";

/// Passes the rows on to one of Google Benchmark's reporters, or to none.
class Relay final : public BenchmarkReporter {
public:
    explicit Relay(BenchmarkReporter* target) : target_{target} {}

    bool ReportContext(const Context& context) override {
        if (target_ == nullptr) {
            return true;
        }
        target_->SetOutputStream(&GetOutputStream());
        target_->SetErrorStream(&GetErrorStream());
        return target_->ReportContext(context);
    }

    void ReportRuns(const std::vector<Run>& given) override {
        std::vector<Run> runs = given;
        for (Run& run : runs) {
            if (const auto carried = run.counters.extract(cpu_time_counter)) {
                const bool is_share = run.run_type == Run::RT_Aggregate &&
                                      run.aggregate_unit == benchmark::kPercentage;
                run.cpu_accumulated_time =
                    carried.mapped() * (is_share ? 1 : static_cast<double>(run.iterations) / 1e9);
            }
        }
        if (target_ != nullptr) {
            target_->ReportRuns(runs);
        }
    }

    void Finalize() override {
        if (target_ != nullptr) {
            target_->Finalize();
        }
    }

private:
    BenchmarkReporter* target_;
};

std::unique_ptr<BenchmarkReporter> file_reporter(const std::string& format) {
    if (format == "csv") {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        return std::make_unique<benchmark::CSVReporter>();
#pragma GCC diagnostic pop
    }
    if (format == "console") {
        return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
    }
    return std::make_unique<benchmark::JSONReporter>();
}

void report_entry(const Entry& entry, benchmark::State& state) {
    if (!entry.error.empty()) {
        state.SkipWithError(entry.error.c_str());
        return;
    }
    const auto batch =
        std::max(state.max_iterations, static_cast<benchmark::IterationCount>(entry.iterations));
    while (state.KeepRunningBatch(batch)) {
        state.SetIterationTime(entry.real_time_ns * static_cast<double>(batch) / 1e9);
    }
    state.counters.insert(entry.counters.begin(), entry.counters.end());
    state.counters[cpu_time_counter] = entry.cpu_time_ns;
}

}  // namespace

void publish(const std::vector<Repetitions>& rows, const Context& context, const Flags& flags) {
    for (const auto& [key, value] : context) {
        benchmark::AddCustomContext(key, value);
    }
    for (const Repetitions& row : rows) {
        [[maybe_unused]] const auto body =
            [&row, calls = std::make_shared<std::size_t>()](benchmark::State& state) {
                report_entry(row[(*calls)++ % row.size()], state);
            };
#ifndef __clang_analyzer__  // It reports a leak inside Google Benchmark, out of NOLINT's reach.
        benchmark::RegisterBenchmark(row.front().name.c_str(), body)->UseManualTime();
#endif
    }
    const std::shared_ptr<BenchmarkReporter> on_screen =
        flags.prints_tables ? nullptr : shared_reporter(benchmark::CreateDefaultDisplayReporter());
    const std::unique_ptr<BenchmarkReporter> in_file = file_reporter(flags.out_format);
    Relay display{on_screen.get()};
    Relay file{in_file.get()};
    // The rows are selected already, by names of which Google Benchmark knows only the longer.
    benchmark::RunSpecifiedBenchmarks(&display, flags.out_path.empty() ? nullptr : &file, ".");
    benchmark::Shutdown();
}

}  // namespace tare::harness
