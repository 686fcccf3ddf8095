#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// What a program like bench_profiler does under Callgrind. For each row, its profile has one part
/// for the baseline and then one for the row's own loop.
namespace tare::harness {

inline constexpr const char* under_callgrind_flag = "--tare_under_callgrind";

inline std::vector<std::string> counted_loop_options() {
    return {"--toggle-collect=tare_counted", "--dump-after=tare_counted"};
}

/// Few enough for one block of any strategy. An iteration has `units` units of work.
inline std::size_t iterations_under_callgrind(double units) {
    return 1 + static_cast<std::size_t>(1000 / units);
}

inline double units_under_callgrind(double units) {
    return units * static_cast<double>(iterations_under_callgrind(units));
}

}  // namespace tare::harness
