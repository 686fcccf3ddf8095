#pragma once

#include <string>
#include <vector>

#include "harness/judge/pooling.hpp"
#include "harness/runs/results.hpp"

namespace tare::test {

/// A row of ten ranges over a baseline of 100 ns each, with a floor of 20 ns, as a file has it.
inline harness::Entry stored_entry(const std::string& name, double overhead, double half_width,
                                   harness::Counters more = {}) {
    harness::Entry made;
    made.name = name;
    made.real_time_ns = 1000 + 10 * overhead;
    made.counters = std::move(more);
    made.counters.insert({{"ranges", 10},
                          {"baseline_ns", 1000},
                          {"floor_ns", 20},
                          {"overhead_ns", overhead},
                          {"overhead_lo_ns", overhead - half_width},
                          {"overhead_hi_ns", overhead + half_width}});
    return made;
}

/// Such a row as the reader gives it. `half_width` is its sampling error's, and the reader adds
/// the allowance for layout unless `more` states one.
inline harness::Entry entry(const std::string& name, double overhead, double half_width = 0.5,
                            harness::Counters more = {}) {
    harness::Results results{{}, {stored_entry(name, overhead, half_width, std::move(more))}, {}};
    migrate(results);
    return results.entries.front();
}

/// A profiler's row whose interval is exactly the one given.
inline harness::Entry profiler(const std::string& name, double overhead, double half_width = 0.5) {
    return entry(name, overhead, half_width,
                 {{"layout_ns", 0}, {"is_profiler", 1}, {"bytes_per_range", 12}});
}

/// A profiler whose clock ticks every `step` ns, and records 160 ns of work as `recorded`.
inline harness::Entry clock_row(const std::string& name, double overhead, double step,
                                double recorded) {
    harness::Entry made = profiler(name, overhead);
    made.counters.insert({{"clock_read_ns", overhead / 2},
                          {"clock_step_ns", step},
                          {"clock_true_ns", 160},
                          {"clock_recorded_ns", recorded}});
    return made;
}

/// A self-check that found 1,500 ns of a known 1,000.
inline harness::Entry failed_check() {
    harness::Entry made = profiler("selfcheck/delay/s", 1500);
    made.counters["known_ns"] = 1000;
    return made;
}

inline harness::Run run_of(std::vector<harness::Entry> entries, harness::Context context = {}) {
    return harness::pool_run({{std::move(context), std::move(entries), {}}});
}

}  // namespace tare::test
