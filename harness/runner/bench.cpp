#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/bench.hpp>

#include "harness/measure/accuracy.hpp"
#include "harness/measure/clock_profile.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/measure/stream_subject.hpp"
#include "harness/runner/scenario_lists.hpp"
#include "harness/runner/suite.hpp"
#include "profiler/control/whole_run.hpp"

const bool tare::detail::ignores_tare_trace = true;

namespace tare::harness {
namespace {

using detail::BenchRow;
using detail::BenchWorkload;

void run_own(Workload& workload, std::size_t iterations) {
    for (; iterations > 0; --iterations) {
        workload.own_iteration();
    }
}

/// A user's workload may be too slow to fill a block, and may have threads.
class WholeProgram final : public RecorderSubject {
public:
    explicit WholeProgram(const Options& options = {})
        : RecorderSubject{&run_own, detail::shipped_channel,
                          detail::shipped_setup(options, detail::tsc_unavailable())} {}

    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    void start(RefillObserver* observer) override {
        start_threads(false, [&] { RecorderSubject::start(observer); });
    }
    [[nodiscard]] Recorded inspect() const override { return recorded_by_all(trace()); }
};

Workload workload_of(const BenchWorkload& given) {
    Workload workload{.own_iteration = given.iteration};
    run_own(workload, 1);  // The first may have more to do.
    WholeProgram counting;
    counting.start(nullptr);
    const double began = now_ns();
    double iterations = 0;
    do {
        run_own(workload, 1);
        ++iterations;
    } while (now_ns() - began < sample_ns);
    counting.stop();
    workload.own_ranges = static_cast<double>(counting.inspect().ranges) / iterations;
    if (workload.own_ranges == 0) {
        throw std::runtime_error{"an iteration makes no range. Put TARE_RANGE around its parts"};
    }
    return workload;
}

void check_name(const std::string& name, std::set<std::string>& taken) {
    if (name.empty() || name.find('/') != std::string::npos || !taken.insert(name).second) {
        throw std::runtime_error{
            fmt::format("\"{}\" cannot name a row: it is empty, has a slash, or is taken.", name)};
    }
}

Variant variant_of(const BenchRow& row) {
    if (row.make != nullptr) {
        return {row.name, row.make};
    }
    const auto make = [&row] {
        return std::make_unique<RecorderSubject>(row.loop, *row.channel, row.setup);
    };
    return {row.name, make, row.unavailable,
            row.clock.read != nullptr ? clock_counters(make, row.clock) : nullptr};
}

Family own_family(const std::vector<Scenario>& scenarios, const detail::StandardLoops& loops,
                  const std::vector<BenchRow>& rows) {
    Family family{"own",
                  scenarios,
                  {plain_variant(baseline_variant, loops.no_profiler),
                   plain_variant(control_variant, loops.control),
                   {"tare", [&loops] { return shipped_subject(loops.tare); }}}};
    family.sustained_scenario = usual_sustained_scenario;
    std::set<std::string> taken{baseline_variant, control_variant, "tare"};
    for (const BenchRow& row : rows) {
        check_name(row.name, taken);
        family.variants.emplace_back(variant_of(row)).is_always_sustained = true;
    }
    return family;
}

/// Has no row unless some profile can be read.
Family own_accuracy_family(const detail::StandardLoops& loops, const std::vector<BenchRow>& rows) {
    Family family = family_for_accuracy();
    if (std::ranges::none_of(rows, &BenchRow::has_profile)) {
        return family;
    }
    family.variants.push_back(accuracy_variant(
        "tare", [&loops] { return shipped_subject(loops.tare); }, loops.no_profiler));
    for (const BenchRow& row : rows) {
        family.variants.push_back(accuracy_variant(
            row.name, variant_of(row).make, loops.no_profiler,
            row.has_profile ? row.unavailable : "it has no self_ns(name) to read its profile by"));
    }
    return family;
}

Family workload_family(const std::vector<BenchWorkload>& workloads) {
    Family family{"workload", {}, {plain_variant("not_recording", &run_own)}};
    // The workload is the part that is the user's, and so may have bursts.
    family.variants.front().is_always_sustained = true;
    std::set<std::string> taken;
    for (const BenchWorkload& given : workloads) {
        check_name(given.name, taken);
        family.scenarios.push_back({given.name, [&given] { return workload_of(given); }});
    }
    for (const auto& [name, options] : {std::pair{"tare", Options{}},
                                        {"tare_unordered", {.clock = Clock::tsc}},
                                        {"option_fenced", {.clock = Clock::tsc_fenced}},
                                        {"option_monotonic", {.clock = Clock::monotonic}},
                                        {"tare_sampling", {.mode = sampling_mode()}}}) {
        family.variants.push_back(
            {name, [chosen = options] { return std::make_unique<WholeProgram>(chosen); }});
    }
    family.variants.push_back(
        {"tare_streaming", [] { return std::make_unique<StreamSubject>(false, &run_own); }});
    return family;
}

}  // namespace
}  // namespace tare::harness

int tare::detail::run_bench(int argc, char** argv, const StandardLoops& loops,
                            const std::vector<BenchRow>& rows,
                            const std::vector<BenchWorkload>& workloads) noexcept {
    using namespace harness;
    const auto make_families = [&](const std::vector<Scenario>& scenarios) {
        const bool wants_scenarios = !rows.empty() || workloads.empty();
        return std::vector{
            own_family(wants_scenarios ? scenarios : std::vector<Scenario>{}, loops, rows),
            own_accuracy_family(loops, rows), workload_family(workloads)};
    };
    return run_suite(argc, argv, make_families, own_bench_row_seconds);
}
