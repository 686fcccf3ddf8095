#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tare::detail {

/// Divides a stretch of a run into columns of one width. The last may reach beyond its end.
class TimeAxis {
public:
    TimeAxis(std::int64_t from_ns, std::int64_t to_ns, std::size_t most_columns)
        : from_ns_{from_ns},
          length_ns_{std::max<std::int64_t>(1, to_ns - from_ns)},
          step_ns_{(length_ns_ - 1) / static_cast<std::int64_t>(most_columns) + 1} {}

    [[nodiscard]] std::int64_t from_ns() const { return from_ns_; }
    [[nodiscard]] std::int64_t to_ns() const { return from_ns_ + length_ns_; }
    [[nodiscard]] std::int64_t step_ns() const { return step_ns_; }
    [[nodiscard]] std::size_t columns() const { return column_at(to_ns()) + 1; }

    /// A time beyond either end gets the nearest column.
    [[nodiscard]] std::size_t column_at(std::int64_t time_ns) const {
        return static_cast<std::size_t>((std::clamp(time_ns, from_ns_, to_ns() - 1) - from_ns_) /
                                        step_ns_);
    }
    [[nodiscard]] std::int64_t start_of(std::size_t column) const {
        return from_ns_ + static_cast<std::int64_t>(column) * step_ns_;
    }
    [[nodiscard]] std::int64_t end_of(std::size_t column) const {
        return start_of(column) + std::min(step_ns_, to_ns() - start_of(column));
    }

private:
    std::int64_t from_ns_;
    std::int64_t length_ns_;
    std::int64_t step_ns_;
};

}  // namespace tare::detail
