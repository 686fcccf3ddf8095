#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/analysis/overview/time_axis.hpp"
#include "profiler/model/plain_names.hpp"

namespace tare::detail {

/// What one thread was in over a whole run. Its times are as the clock read them.
struct Lane {
    struct Part {
        NameId name;
        std::int64_t self_ns;
    };
    struct Column {
        std::size_t index;
        std::int64_t in_ranges_ns = 0;
        std::vector<Part> parts{};  ///< The names with the most self time, the longest first.
    };

    std::string title;
    TimeAxis axis;
    std::size_t most_parts;
    bool is_main;                   ///< It is among the busiest, which get the most detail.
    std::vector<Column> columns{};  ///< In order, and only those with any range.
};

/// Fills one lane after another. It sums up only one column at a time, so any name may be in any.
class LaneFiller {
public:
    /// Finishes the present lane. Null passes over all until the next call.
    void go_to(Lane* lane);

    /// The thread was directly in `name` for that time. What lies before the latest end is ignored.
    void add(NameId name, std::int64_t from_ns, std::int64_t to_ns) {
        if (from_ns >= now_ns_ && to_ns <= column_end_ns_) [[likely]] {
            add_to_column(name, from_ns, to_ns);
        } else if (lane_ != nullptr) {
            add_across_columns(name, from_ns, to_ns);
        }
    }

private:
    void add_to_column(NameId name, std::int64_t from_ns, std::int64_t to_ns) {
        if (from_ns < to_ns) {
            std::int64_t& self_ns = grown_to(self_ns_, name);
            if (self_ns == 0) [[unlikely]] {
                names_.push_back(name);
            }
            self_ns += to_ns - from_ns;
            now_ns_ = to_ns;
        }
    }
    void add_across_columns(NameId name, std::int64_t from_ns, std::int64_t to_ns);
    void finish_column();

    Lane* lane_ = nullptr;
    std::int64_t now_ns_ = 0;
    // Of the present column.
    std::size_t column_ = 0;
    std::int64_t column_end_ns_ = 0;
    std::vector<std::int64_t> self_ns_;  ///< By name.
    std::vector<NameId> names_;          ///< Those that have any.
};

}  // namespace tare::detail
