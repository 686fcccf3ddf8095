#include "harness/measure/footprint.hpp"

#include <sys/resource.h>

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

}  // namespace

Footprint measure_footprint(const Trial& trial, const Plan& plan) {
    const Usage baseline = usage_of(trial.baseline, trial.workload, plan.iterations);
    const std::vector<float> expected = trial.workload.computed();

    RefillUsage refills;
    trial.begin_recording(&refills);
    const Usage added = usage_of(trial.subject.loop(), trial.workload, plan.iterations) - baseline;
    const Recorded recorded = trial.end_recording(plan.iterations).recorded;
    if (trial.workload.computed() != expected) {
        throw std::runtime_error{"the workload's result differs from the baseline's"};
    }

    const auto per_unit = [&](std::int64_t count) {
        return static_cast<double>(count) / static_cast<double>(plan.iterations * trial.units);
    };
    const double if_counted = heap_is_counted() ? 1 : std::numeric_limits<double>::quiet_NaN();
    // Blocks are in `recorded` already, whether or not they came from the heap.
    return {.bytes = if_counted * per_unit(static_cast<std::int64_t>(recorded.bytes) +
                                           added.heap.bytes - refills.heap_bytes),
            .allocations = if_counted * per_unit(added.heap.allocations),
            .faults = per_unit(std::max<std::int64_t>(0, added.faults - refills.faults)),
            .dropped = static_cast<double>(recorded.dropped)};
}

}  // namespace tare::harness
