#include "harness/measure/trial.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/detail/posix_clock.hpp>

namespace tare::harness {
namespace {

constexpr double slice_ns = 100e3;
constexpr double least_recording_ns = 2e6;
constexpr double most_recording_ns = 1e9;

struct BlockCounter final : RefillObserver {
    std::size_t bytes = 0;

    void refill_begins() noexcept override {}
    void refill_ends(std::size_t block_bytes) noexcept override { bytes += block_bytes; }
};

std::size_t iterations_in(double budget_ns, double iteration_ns) {
    return static_cast<std::size_t>(std::max(1.0, budget_ns / std::max(iteration_ns, 1.0)));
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

    const std::size_t expected =
        subject.records() ? (iterations + subject.period() - 1) / subject.period() * units : 0;
    recorded.require(expected);
    return {recorded, stop_ns};
}

Plan make_plan(const Trial& trial, std::size_t least_bytes) {
    BlockCounter blocks;
    trial.begin_recording(&blocks);
    std::size_t done = 0;
    double elapsed = 0;
    bool whole_blocks = !trial.subject.grows_by_blocks();
    for (bool enough = false; !enough && elapsed < most_recording_ns; ++done) {
        const std::size_t before = blocks.bytes;
        const bool long_enough =
            elapsed >= least_recording_ns && done > 1 && done % trial.subject.period() == 0;
        elapsed += trial.time(trial.subject.loop(), 1);
        // The iteration that overflows into one more block is the first that is left out.
        const bool overflowed =
            blocks.bytes > before && before >= std::max<std::size_t>(least_bytes, 1);
        enough = long_enough && (overflowed || !trial.subject.grows_by_blocks());
        whole_blocks = whole_blocks || enough;
    }
    static_cast<void>(trial.end_recording(done));
    const std::size_t iterations = std::max<std::size_t>(1, done - 1);
    return {iterations,
            std::min(iterations, iterations_in(slice_ns, elapsed / static_cast<double>(done))),
            whole_blocks};
}

}  // namespace tare::harness
