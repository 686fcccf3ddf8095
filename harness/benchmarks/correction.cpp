// How close a summary's times come to those that ranges take with no profiler.

#include <cmath>
#include <cstdint>

#include <tare/tare.hpp>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/trial.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

constexpr std::size_t children = 100'000;

[[gnu::noinline]] std::uint64_t work(std::uint64_t value, std::size_t steps) {
    for (; steps > 0; --steps) {
        value = (value ^ value >> 29U) * 0xBF58476D1CE4E5B9U;
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

std::size_t steps_in(std::size_t nanoseconds) {
    static const double step_ns = [] {
        constexpr std::size_t steps = 10'000;
        std::vector<double> times(101);
        for (double& time : times) {
            const double start = now_ns();
            work(1, steps);
            time = (now_ns() - start) / steps;
        }
        return median(times);
    }();
    return static_cast<std::size_t>(std::ceil(static_cast<double>(nanoseconds) / step_ns));
}

double time_bare(std::size_t steps) {
    const double start = now_ns();
    std::uint64_t value = 1;
    for (std::size_t i = 0; i < children / 2; ++i) {
        value = work(value, steps);
    }
    return now_ns() - start;
}

/// Of one child with no profiler. Few of its short timings meet an interruption.
double usual_length_ns(std::size_t steps) {
    const std::size_t calls = 1 + steps_in(5000) / steps;
    std::vector<double> times(101);
    for (double& time : times) {
        const double start = now_ns();
        work(1, 0);
        const double middle = now_ns();
        for (std::uint64_t value = 1, left = calls; left > 0; --left) {
            value = work(value, steps);
        }
        time = (now_ns() - middle - (middle - start)) / static_cast<double>(calls);
    }
    return median(times);
}

void run_recorded(std::size_t steps) {
    TARE_RANGE("parent");
    std::uint64_t value = 1;
    for (std::size_t i = 0; i < children; ++i) {
        TARE_RANGE("child");
        value = work(value, steps);
    }
}

Variant correction_variant(const char* name, Clock clock) {
    const auto pass = [clock](const Scenario& scenario, const Timed& timed) {
        const std::size_t steps = steps_in(scenario.size);
        // Half of the baseline comes before and half after, which cancels a steady drift.
        double bare_ns = time_bare(steps);
        Recording recording{{.clock = clock, .memory_limit = detail::no_memory_limit}};
        timed([&] { run_recorded(steps); });
        const Trace trace = recording.stop();
        bare_ns += time_bare(steps);

        const Summary summary = summarize(trace, {GroupBy::tree, SortBy::name});
        const SummaryRow& parent = summary.rows.at(0);
        const auto total_ns = static_cast<double>(parent.times().total_ns);
        const auto raw_ns = static_cast<double>(parent.measured.total_ns);
        const auto p50_ns = static_cast<double>(summary.rows.at(1).times().p50_ns);
        return Sample{raw_ns,
                      {{counter::ranges, children},
                       {counter::baseline_ns, bare_ns},
                       {counter::bound_ns, (raw_ns - total_ns) / children},
                       {counter::total_error_pct, 100 * (total_ns / bare_ns - 1)},
                       {counter::p50_error_pct, 100 * (p50_ns / usual_length_ns(steps) - 1)}}};
    };
    return {.name = name, .pass = pass, .least_passes = 10};
}

}  // namespace

Family correction_family(const std::vector<Scenario>& /*scenarios*/) {
    return {.name = "correction",
            .scenarios = {{.name = "100ns", .size = 100}, {.name = "1us", .size = 1000}},
            .variants = {correction_variant("tsc", Clock::tsc),
                         correction_variant("tsc_fenced", Clock::tsc_fenced)},
            .unit = units::child,
            .baseline = baseline_variant};
}

}  // namespace tare::harness
