#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tare::detail {

/// Of the calls of that name, only those that were recorded as this long or longer are kept.
struct SlowRule {
    std::string name;
    std::int64_t least_ns = 0;
};

/// The sums of a thread's calls along one call path. Each overhead is tare's part of the time
/// before it.
struct PathTotals {
    std::string name;
    std::uint32_t parent = 0;  ///< One more than the index of an earlier path, or 0.
    bool is_asynchronous = false;
    std::int64_t calls = 0;
    std::int64_t total_ns = 0;
    std::int64_t overhead_ns = 0;
    /// The part of the total in calls that lie inside no other of their name.
    std::int64_t outermost_ns = 0;
    std::int64_t outermost_overhead_ns = 0;
    std::int64_t self_ns = 0;
    std::int64_t self_overhead_ns = 0;
    std::int64_t off_cpu_ns = 0;  ///< Of the self time.
    std::int64_t max_ns = 0;
    std::int64_t corrected_max_ns = 0;
};

struct PathFigure {
    const char* key;  ///< In a Chrome trace.
    std::int64_t PathTotals::* member;
    bool is_sum = true;  ///< Otherwise it is a maximum.
};

/// In the order in which a `.tare` file has them.
inline constexpr std::array<PathFigure, 10> path_figures{
    {{"calls", &PathTotals::calls},
     {"total_ns", &PathTotals::total_ns},
     {"overhead_ns", &PathTotals::overhead_ns},
     {"outermost_ns", &PathTotals::outermost_ns},
     {"outermost_overhead_ns", &PathTotals::outermost_overhead_ns},
     {"self_ns", &PathTotals::self_ns},
     {"self_overhead_ns", &PathTotals::self_overhead_ns},
     {"off_cpu_ns", &PathTotals::off_cpu_ns},
     {"max_ns", &PathTotals::max_ns, false},
     {"corrected_max_ns", &PathTotals::corrected_max_ns, false}}};

/// The values that one counter had.
struct CounterTotals {
    std::string name;
    std::uint64_t values = 0;
    double min = 0;
    double max = 0;
    double last = 0;
    std::int64_t last_ns = 0;

    /// `more` has at least one value. Its name is not read.
    void add(const CounterTotals& more) {
        min = values > 0 ? std::min(min, more.min) : more.min;
        max = values > 0 ? std::max(max, more.max) : more.max;
        values += more.values;
        if (more.last_ns >= last_ns) {
            last_ns = more.last_ns;
            last = more.last;
        }
    }
};

/// What a summary needs of all of a thread's calls, where a trace keeps only the slow ones.
struct CallTotals {
    std::vector<PathTotals> paths;
    std::vector<CounterTotals> counters;
    std::int64_t in_ranges_ns = 0;
    std::int64_t unrecorded_ns = 0;
    std::uint64_t unfinished_ranges = 0;

    /// False for figures that a damaged file may hold.
    [[nodiscard]] bool is_sound() const {
        std::uint32_t earlier = 0;
        const auto is_sound_path = [&](const PathTotals& path) {
            return path.parent <= earlier++ &&
                   std::ranges::all_of(path_figures, [&](const PathFigure& figure) {
                       return path.*figure.member >= 0;
                   });
        };
        return in_ranges_ns >= 0 && unrecorded_ns >= 0 && std::ranges::all_of(paths, is_sound_path);
    }
};

}  // namespace tare::detail
