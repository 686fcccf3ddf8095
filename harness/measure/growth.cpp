#include "harness/measure/growth.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <tare/detail/time_stamp_counter.hpp>

#include "harness/measure/process_usage.hpp"
#include "harness/measure/trial.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

/// Exact, in memory that is touched beforehand and mostly stays in the cache.
class TickCounts {
public:
    TickCounts() : counts_(std::size_t{1} << 17), long_ones_(std::size_t{1} << 18) {
        long_ones_.clear();
    }

    void add(detail::Ticks ticks) {
        if (ticks < counts_.size()) {
            ++counts_[ticks];
        } else {
            long_ones_.push_back(ticks);
        }
    }

    /// The longest duration that remains when the `longer` longest ranges are left out.
    double from_top(std::size_t longer) {
        std::ranges::sort(long_ones_, std::greater{});
        if (longer < long_ones_.size()) {
            return static_cast<double>(long_ones_[longer]);
        }
        std::size_t ticks = counts_.size();
        for (std::size_t seen = long_ones_.size(); seen <= longer && ticks > 0;) {
            seen += counts_[--ticks];
        }
        return static_cast<double>(ticks);
    }

private:
    std::vector<std::uint32_t> counts_;
    std::vector<detail::Ticks> long_ones_;
};

struct RefillTimer final : RefillObserver {
    double began_ns = 0;
    double longest_ns = 0;

    void refill_begins() noexcept override { began_ns = now_ns(); }
    void refill_ends(std::size_t /*bytes*/) noexcept override {
        longest_ns = std::max(longest_ns, now_ns() - began_ns);
    }
};

}  // namespace

Sample time_growth(Subject& subject, Workload& empty, std::size_t ranges, const Timed& timed) {
    const std::size_t iterations = ranges / Workload::bare_range_count;
    const double began = now_ns();
    scenarios::iterate<scenarios::NoProbe<>>(empty, iterations);
    const double baseline_ns = now_ns() - began;
    subject.prepare();
    subject.start(nullptr);
    const PeakMemory peak;
    const double cpu_before = other_threads_cpu_ns();
    const double time_ns = timed([&] { subject.loop()(empty, iterations); });
    const auto count = static_cast<double>(ranges);
    return {time_ns,
            {{counter::ranges, count},
             {counter::baseline_ns, baseline_ns},
             {counter::background_ns, std::max(0.0, other_threads_cpu_ns() - cpu_before) / count},
             {counter::bytes_per_range, peak.added_bytes() / count}}};
}

Counters time_each_range(Subject& subject, Loop single, Workload& empty, std::size_t ranges) {
    static RefillTimer refills;  // The recording outlives this call.
    refills.longest_ns = 0;
    TickCounts counts;
    subject.prepare();
    subject.start(&refills);
    const double began_ns = now_ns();
    const detail::Ticks began = detail::read_tsc();
    single(empty, 1);
    detail::Ticks last = detail::read_tsc();
    const detail::Ticks first = last - began;
    counts.add(first);
    for (std::size_t left = ranges - 1; left > 0; --left) {
        single(empty, 1);
        const detail::Ticks now = detail::read_tsc();
        counts.add(now - std::exchange(last, now));
    }
    const double tick_ns = (now_ns() - began_ns) / static_cast<double>(last - began);
    return {{counter::range_p999_ns, tick_ns * counts.from_top(ranges / 1000)},
            {counter::range_p99999_ns, tick_ns * counts.from_top(ranges / 100'000)},
            {counter::range_max_ns, tick_ns * counts.from_top(0)},
            {counter::first_range_ns, tick_ns * static_cast<double>(first)},
            {counter::refill_max_ns, refills.longest_ns}};
}

void end_growth(Subject& subject, std::size_t ranges) {
    subject.stop();
    const Recorded recorded = subject.inspect();
    subject.release();
    recorded.require(subject.records() ? ranges : 0);
}

}  // namespace tare::harness
