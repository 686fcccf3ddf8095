#include "harness/judge/overhead_change.hpp"

#include <algorithm>
#include <cmath>

#include "harness/judge/judgement.hpp"
#include "harness/judge/pooling.hpp"

namespace tare::harness {
namespace {

double least_scale_ns(const Row& row) { return std::fmax(row[counter::floor_ns] / 2, 1e-3); }

/// Each process's overhead at that floor, in the logarithms of log_with_knee().
std::vector<Uncertain> logarithms_of(const Row& row, double floor_ns, double knee) {
    std::vector<Uncertain> logarithms;
    for (const Repetitions& process : row.processes) {
        if (const std::optional<Pooled> pooled = pool_entries({&process, 1})) {
            const Uncertain overhead =
                at_floor(sampled_overhead(pooled->counters), pooled->counters, floor_ns);
            logarithms.push_back({log_with_knee(overhead.value, knee),
                                  overhead.error / std::max(overhead.value, knee),
                                  overhead.freedom});
        }
    }
    return logarithms;
}

}  // namespace

OverheadScale scale_of(const Row& row, double base_ns) {
    const double baseline_ns = baseline_per_range_ns(row.counters);
    return {std::max(base_ns, least_scale_ns(row)),
            std::max(baseline_ns + base_ns, least_scale_ns(row))};
}

OverheadEvidence weigh_overheads(const Row& base, const Row& next, bool paired) {
    const double knee = least_scale_ns(base);
    const std::vector<Uncertain> before = logarithms_of(base, base[counter::floor_ns], knee);
    const std::vector<Uncertain> after =
        logarithms_of(next, (paired ? base : next)[counter::floor_ns], knee);
    Evidence evidence = weigh(before, after, paired);
    // An overhead may follow the baseline, or the floor alone.
    const double drift =
        std::ranges::max({std::log(pace_ns(next) / pace_ns(base)),
                          std::log(next[counter::floor_ns] / base[counter::floor_ns])},
                         {}, [](double each) { return std::abs(each); });
    evidence.drift = !paired && std::isfinite(drift) ? drift : 0;

    const double level = pool_processes(before).value;
    const double base_ns = exp_with_knee(level, knee);
    return {base_ns, exp_with_knee(level + evidence.difference.value, knee), evidence,
            std::hypot(layout_allowance_ns(base.counters), layout_allowance_ns(next.counters)) /
                std::max(base_ns, knee)};
}

}  // namespace tare::harness
