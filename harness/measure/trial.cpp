#include "harness/measure/trial.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/detail/posix_clock.hpp>

namespace tare::harness {
namespace {

constexpr double slice_ns = 100e3;
constexpr double most_recording_ns = 1e9;

struct RefillCounter final : RefillObserver {
    std::size_t refills = 0;
    std::size_t block_bytes = 0;

    void refill_begins() noexcept override {}
    void refill_ends(std::size_t bytes) noexcept override {
        ++refills;
        block_bytes += bytes;
    }
};

/// The time of one iteration, from a recording of about a quarter of a sample's length.
double time_iteration(const Trial& trial) {
    trial.begin_recording();
    trial.subject.loop()(trial.workload, 1);  // It takes the first block.
    std::size_t done = 0;
    double elapsed = 0;
    for (std::size_t count = trial.subject.period(); elapsed < sample_ns / 4; count *= 2) {
        elapsed += trial.time(trial.subject.loop(), count);
        done += count;
    }
    static_cast<void>(trial.end_recording(1 + done));
    return std::max(1.0, elapsed / static_cast<double>(done));
}

/// Up to `wanted` iterations and beyond, to the last one before a refill. Returns `wanted` if no
/// refill comes within half as many again.
std::size_t iterations_before_refill(const Trial& trial, std::size_t wanted, std::size_t most) {
    const std::size_t least_bytes = trial.subject.least_bytes();
    RefillCounter counter;
    trial.begin_recording(&counter);
    std::size_t done = 0;
    bool is_found = false;
    for (; !is_found && done < (least_bytes > 0 ? most : wanted + wanted / 2); ++done) {
        const std::size_t refills = counter.refills;
        const std::size_t block_bytes = counter.block_bytes;
        trial.subject.loop()(trial.workload, 1);
        is_found = done >= wanted && counter.refills > refills && block_bytes >= least_bytes;
    }
    static_cast<void>(trial.end_recording(done));
    return is_found ? done - 1 : wanted;
}

}  // namespace

void Recorded::require(std::uint64_t expected) const {
    if (ranges != expected || dropped != 0) {
        throw std::runtime_error{
            fmt::format("recorded {} of {} ranges, and dropped {}", ranges, expected, dropped)};
    }
}

double now_ns() noexcept {
    // From the first call, so that a double keeps every nanosecond however long the uptime.
    static const detail::Ticks origin = detail::read_posix_clock(CLOCK_MONOTONIC);
    return static_cast<double>(detail::read_posix_clock(CLOCK_MONOTONIC) - origin);
}

double thread_cpu_ns() noexcept {
    return static_cast<double>(detail::read_posix_clock(CLOCK_THREAD_CPUTIME_ID));
}

double other_threads_cpu_ns() noexcept {
    const double own = thread_cpu_ns();
    return static_cast<double>(detail::read_posix_clock(CLOCK_PROCESS_CPUTIME_ID)) - own;
}

std::size_t Trial::whole_periods(std::size_t iterations) const {
    return (iterations + subject.period() - 1) / subject.period() * subject.period();
}

[[gnu::noinline]] double Trial::time(Loop loop, std::size_t iterations) const {
    const double start = now();
    loop(workload, iterations);
    return now() - start;
}

double Trial::begin_recording(RefillObserver* observer) const {
    subject.prepare();
    baseline(workload, 1);  // Takes back any of the workload's own pages that prepare() let go.
    const double start = now();
    subject.start(observer);
    return now() - start;
}

Trial::Ended Trial::end_recording(std::size_t iterations) const {
    const double stopping = now();
    subject.stop();
    const double stopped = now();
    const Recorded recorded = subject.inspect();
    const double releasing = now();
    subject.release();
    const double stop_ns = stopped - stopping + now() - releasing;

    if (has_own_ranges() && subject.records()) {
        recorded.require(recorded.ranges);
        const double ranges = recorded.ranges > 0 ? static_cast<double>(recorded.ranges)
                                                  : units * static_cast<double>(iterations);
        return {recorded, stop_ns, ranges};
    }
    const std::size_t periods = whole_periods(iterations) / subject.period();
    recorded.require(subject.records() ? periods * static_cast<std::size_t>(units) : 0);
    return {recorded, stop_ns, units * static_cast<double>(iterations)};
}

Plan make_plan(const Trial& trial) {
    // Whatever disturbs a timing lengthens it, and the first is cold besides.
    const double iteration_ns = std::min(time_iteration(trial), time_iteration(trial));
    const auto iterations_in = [&](double length_ns) {
        return static_cast<std::size_t>(std::ceil(length_ns / iteration_ns));
    };
    const std::size_t slice = iterations_in(slice_ns);
    std::size_t iterations =
        trial.whole_periods(slice) + trial.whole_periods(iterations_in(sample_ns));
    if (trial.subject.grows_by_blocks()) {
        iterations = iterations_before_refill(trial, iterations, iterations_in(most_recording_ns));
    }
    return {iterations, slice, iteration_ns * static_cast<double>(iterations)};
}

}  // namespace tare::harness
