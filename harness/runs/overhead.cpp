#include "harness/runs/overhead.hpp"

#include <algorithm>
#include <cmath>

namespace tare::harness {

bool has_overhead(const Counters& counters) {
    return std::ranges::all_of(overhead_counters, [&](const Counter& needed) {
        return std::isfinite(value_of(counters, needed));
    });
}

Uncertain sampled_overhead(const Counters& counters) {
    // A file may hold anything, and Student's distribution needs a degree of freedom.
    return {value_of(counters, counter::overhead_ns),
            value_of(counters, counter::overhead_error_ns),
            std::fmax(1, value_of(counters, counter::overhead_freedom))};
}

double set_overhead(Counters& counters, const Uncertain& sampled_ns, double layout_ns) {
    const Estimate stated = stated_interval(sampled_ns, layout_ns);
    const double baseline_ns = value_of(counters, counter::baseline_ns);
    const double added_ns = stated.value * value_of(counters, counter::ranges);
    counters[counter::overhead_ns] = stated.value;
    counters[counter::overhead_error_ns] = sampled_ns.error;
    counters[counter::overhead_freedom] = sampled_ns.freedom;
    counters[counter::overhead_lo_ns] = stated.low;
    counters[counter::overhead_hi_ns] = stated.high;
    counters[counter::layout_ns] = layout_ns;
    counters[counter::overhead_pct] = baseline_ns > 0 ? 100 * added_ns / baseline_ns : 0;
    counters[counter::floor_ratio] = stated.value / value_of(counters, counter::floor_ns);
    // If the baseline's turns were interrupted often, the estimate can fall below any real time.
    return std::max(baseline_ns + added_ns, 0.0);
}

double layout_allowance_ns(const Counters& counters) {
    const double baseline_ns = baseline_per_range_ns(counters);
    const double of_row_ns =
        0.01 * baseline_ns + 0.02 * std::abs(value_of(counters, counter::overhead_ns));
    return std::fmax(0, std::fmax(of_row_ns, 0.01 * value_of(counters, counter::floor_ns)));
}

double table_allowance_ns(const Counters& counters) {
    return std::hypot(layout_allowance_ns(counters),
                      0.03 * std::fmax(0, value_of(counters, counter::overhead_ns)));
}

Estimate stated_interval(const Uncertain& sampled_ns, double layout_ns) {
    const double half = std::hypot(half_width(sampled_ns, tail_of_95), layout_ns);
    return {sampled_ns.value, sampled_ns.value - half, sampled_ns.value + half};
}

}  // namespace tare::harness
