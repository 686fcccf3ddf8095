#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tare::harness {

/// One figure that a row of bench_profiler carries. The manual says what each means.
struct Counter {
    enum class Kind : std::uint8_t {
        time,        ///< Belongs to one CPU.
        worst_time,  ///< A time that is the largest of its samples.
        count,       ///< Is the same on every machine.
        worst_count,
    };

    const char* name;
    Kind kind = Kind::time;

    // NOLINTNEXTLINE(google-explicit-constructor): so that a counter can be a key of Counters.
    operator std::string() const { return name; }
};

/// By name, because other programs' counters are kept too.
using Counters = std::map<std::string, double>;

namespace counter {

inline constexpr Counter overhead_ns{"overhead_ns"};
inline constexpr Counter overhead_error_ns{"overhead_error_ns"};
inline constexpr Counter overhead_freedom{"overhead_freedom"};
inline constexpr Counter overhead_lo_ns{"overhead_lo_ns"};
inline constexpr Counter overhead_hi_ns{"overhead_hi_ns"};
inline constexpr Counter overhead_pct{"overhead_pct"};
inline constexpr Counter layout_ns{"layout_ns"};
inline constexpr Counter samples{"samples"};
inline constexpr Counter baseline_ns{"baseline_ns"};
inline constexpr Counter ranges{"ranges", Counter::Kind::count};
inline constexpr Counter floor_ns{"floor_ns"};
inline constexpr Counter floor_ratio{"floor_ratio"};
inline constexpr Counter stop_ns{"stop_ns"};
inline constexpr Counter noise_pct{"noise_pct"};
inline constexpr Counter is_profiler{"is_profiler", Counter::Kind::count};

inline constexpr Counter sustained_ns{"sustained_ns"};
inline constexpr Counter sustained_for_ns{"sustained_for_ns"};
inline constexpr Counter burst_ns{"burst_ns"};
inline constexpr Counter baseline_burst_ns{"baseline_burst_ns"};

inline constexpr Counter p50_ns{"p50_ns"};
inline constexpr Counter p99_ns{"p99_ns"};
inline constexpr Counter p999_ns{"p999_ns"};
inline constexpr Counter max_ns{"max_ns", Counter::Kind::worst_time};
inline constexpr Counter stddev_ns{"stddev_ns"};
inline constexpr Counter baseline_p50_ns{"baseline_p50_ns"};
inline constexpr Counter baseline_p99_ns{"baseline_p99_ns"};
inline constexpr Counter baseline_p999_ns{"baseline_p999_ns"};
inline constexpr Counter baseline_max_ns{"baseline_max_ns", Counter::Kind::worst_time};
inline constexpr Counter baseline_stddev_ns{"baseline_stddev_ns"};
inline constexpr Counter jitter_samples{"jitter_samples"};

inline constexpr Counter bytes_per_range{"bytes_per_range", Counter::Kind::count};
inline constexpr Counter allocs_per_range{"allocs_per_range", Counter::Kind::count};
inline constexpr Counter instructions_per_range{"instructions_per_range", Counter::Kind::count};
inline constexpr Counter page_faults{"page_faults", Counter::Kind::count};
inline constexpr Counter peak_bytes{"peak_bytes", Counter::Kind::worst_count};

inline constexpr Counter clock_read_ns{"clock_read_ns"};
inline constexpr Counter clock_step_ns{"clock_step_ns"};
inline constexpr Counter clock_true_ns{"clock_true_ns"};
inline constexpr Counter clock_recorded_ns{"clock_recorded_ns"};
inline constexpr Counter misattributed_pct{"misattributed_pct"};
inline constexpr Counter truth_error_pct{"truth_error_pct"};
inline constexpr Counter total_error_pct{"total_error_pct"};
inline constexpr Counter p50_error_pct{"p50_error_pct"};
inline constexpr Counter known_ns{"known_ns"};
inline constexpr Counter recorder_ns{"recorder_ns"};
inline constexpr Counter bound_ns{"bound_ns"};
inline constexpr Counter background_ns{"background_ns"};
inline constexpr Counter first_range_ns{"first_range_ns"};
inline constexpr Counter range_p999_ns{"range_p999_ns"};
inline constexpr Counter range_p99999_ns{"range_p99999_ns"};
inline constexpr Counter range_max_ns{"range_max_ns", Counter::Kind::worst_time};
inline constexpr Counter refill_max_ns{"refill_max_ns", Counter::Kind::worst_time};

// A clock's rows have what it misattributes on each of these workloads, and the worst of them as
// their misattributed_pct.
inline constexpr Counter wrong_on_short_pct{"wrong_on_short_pct"};
inline constexpr Counter wrong_on_nested_pct{"wrong_on_nested_pct"};
inline constexpr Counter wrong_on_fanout_pct{"wrong_on_fanout_pct"};
inline constexpr Counter wrong_on_memory_pct{"wrong_on_memory_pct"};
inline constexpr Counter wrong_on_ordinary_pct{"wrong_on_ordinary_pct"};
inline constexpr std::array<std::pair<std::string_view, Counter>, 5> wrong_by_workload{
    {{"short", wrong_on_short_pct},
     {"nested", wrong_on_nested_pct},
     {"fanout", wrong_on_fanout_pct},
     {"memory", wrong_on_memory_pct},
     {"ordinary", wrong_on_ordinary_pct}}};

// clang-format off
inline constexpr std::array all{
    overhead_ns, overhead_error_ns, overhead_freedom, overhead_lo_ns, overhead_hi_ns, overhead_pct,
    layout_ns, samples, baseline_ns, ranges, floor_ns, floor_ratio, stop_ns, noise_pct, is_profiler,
    sustained_ns, sustained_for_ns, burst_ns, baseline_burst_ns,
    p50_ns, p99_ns, p999_ns, max_ns, stddev_ns, baseline_p50_ns, baseline_p99_ns,
    baseline_p999_ns, baseline_max_ns, baseline_stddev_ns, jitter_samples,
    bytes_per_range, allocs_per_range, instructions_per_range, page_faults, peak_bytes,
    clock_read_ns, clock_step_ns, clock_true_ns, clock_recorded_ns, known_ns, recorder_ns,
    bound_ns, background_ns, first_range_ns, range_p999_ns, range_p99999_ns, range_max_ns,
    refill_max_ns, misattributed_pct, truth_error_pct, total_error_pct, p50_error_pct,
    wrong_on_short_pct, wrong_on_nested_pct, wrong_on_fanout_pct, wrong_on_memory_pct,
    wrong_on_ordinary_pct};
// clang-format on

}  // namespace counter

/// NaN if it is not there.
double value_of(const Counters& counters, const Counter& wanted);

/// The workload's own time for each of its ranges, with no profiler. NaN if it is not there.
double baseline_per_range_ns(const Counters& counters);

/// Whether a figure depends on the CPU's speed. Another program's counter does if its name ends as
/// a time's or a rate's does.
bool is_time(std::string_view name);

/// Whether a figure of single iterations needs more of them than p99 does.
inline bool is_beyond_p99(const std::string& name) {
    return name.ends_with(counter::p999_ns.name) || name.ends_with(counter::max_ns.name) ||
           name.ends_with(counter::stddev_ns.name);
}

/// One value for each counter, from samples, repetitions or processes alike: the 20% trimmed mean,
/// or the largest for a counter that gives a worst case. NaN if any of its values is not finite.
Counters pool_counters(const std::vector<const Counters*>& parts);

}  // namespace tare::harness
