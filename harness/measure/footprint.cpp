#include "harness/measure/footprint.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "harness/measure/heap.hpp"

namespace tare::harness {
namespace {

struct Usage {
    HeapUse heap;
    std::int64_t faults = 0;

    static Usage now() noexcept {
        rusage usage{};
        getrusage(RUSAGE_THREAD, &usage);
        return {heap_use(), usage.ru_minflt + usage.ru_majflt};
    }

    friend Usage operator-(const Usage& a, const Usage& b) {
        return {a.heap - b.heap, a.faults - b.faults};
    }
};

struct RefillUsage final : RefillObserver {
    Usage began;
    std::int64_t heap_bytes = 0;
    std::int64_t faults = 0;

    void refill_begins() noexcept override { began = Usage::now(); }
    void refill_ends(std::size_t /*bytes*/) noexcept override {
        const Usage used = Usage::now() - began;
        heap_bytes += used.heap.bytes;
        faults += used.faults;
    }
};

Usage usage_of(Loop loop, Workload& workload, std::size_t iterations) {
    const Usage before = Usage::now();
    loop(workload, iterations);
    return Usage::now() - before;
}

/// A number that does not depend on the machine's speed, unless the row is very slow.
std::size_t counted_iterations(const Trial& trial, const Plan& plan) {
    constexpr double counted_units = 10'000;
    constexpr double most_ns = 200e6;
    if (trial.subject.least_bytes() > 0) {
        return plan.iterations;
    }
    const double affordable = static_cast<double>(plan.iterations) * most_ns / plan.length_ns;
    return trial.whole_periods(
        static_cast<std::size_t>(std::ceil(std::min(counted_units / trial.units, affordable))));
}

}  // namespace

Footprint measure_footprint(const Trial& trial, const Plan& plan) {
    const std::size_t iterations = counted_iterations(trial, plan);
    const Usage baseline = usage_of(trial.baseline, trial.workload, iterations);
    const std::vector<float> expected = trial.workload.computed();

    RefillUsage refills;
    // A user's workload may refill on several threads at once. Its blocks are not from the heap.
    trial.begin_recording(trial.has_own_ranges() ? nullptr : &refills);
    const Usage added = usage_of(trial.subject.loop(), trial.workload, iterations) - baseline;
    const Trial::Ended ended = trial.end_recording(iterations);
    if (trial.workload.computed() != expected) {
        throw std::runtime_error{"the workload's result differs from the baseline's"};
    }

    const auto per_unit = [&](std::int64_t count) {
        return static_cast<double>(count) / ended.units;
    };
    const double if_counted = heap_is_counted() ? 1 : std::numeric_limits<double>::quiet_NaN();
    // Blocks are in the recorded bytes already, whether or not they came from the heap.
    return {.bytes = if_counted * per_unit(static_cast<std::int64_t>(ended.recorded.bytes) +
                                           added.heap.bytes - refills.heap_bytes),
            .allocations = if_counted * per_unit(added.heap.allocations),
            .faults = per_unit(std::max<std::int64_t>(0, added.faults - refills.faults))};
}

}  // namespace tare::harness
