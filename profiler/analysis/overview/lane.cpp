#include "profiler/analysis/overview/lane.hpp"

#include <algorithm>

namespace tare::detail {

void LaneFiller::go_to(Lane* lane) {
    finish_column();
    lane_ = lane;
    column_ = 0;
    now_ns_ = lane != nullptr ? lane->axis.from_ns() : 0;
    column_end_ns_ = lane != nullptr ? lane->axis.end_of(0) : 0;
}

void LaneFiller::add_across_columns(NameId name, std::int64_t from_ns, std::int64_t to_ns) {
    const TimeAxis& axis = lane_->axis;
    to_ns = std::min(to_ns, axis.to_ns());
    for (from_ns = std::max(from_ns, now_ns_); from_ns < to_ns; from_ns = now_ns_) {
        if (from_ns >= column_end_ns_) {
            finish_column();
            column_ = axis.column_at(from_ns);
            column_end_ns_ = axis.end_of(column_);
        }
        add_to_column(name, from_ns, std::min(to_ns, column_end_ns_));
    }
}

void LaneFiller::finish_column() {
    if (names_.empty()) {
        return;
    }
    const auto kept = std::min(names_.size(), lane_->most_parts);
    std::ranges::partial_sort(names_, names_.begin() + static_cast<std::ptrdiff_t>(kept),
                              std::greater{}, [&](NameId name) { return self_ns_[name]; });
    Lane::Column& column = lane_->columns.emplace_back(Lane::Column{column_});
    for (const NameId name : names_) {
        const std::int64_t self_ns = std::exchange(self_ns_[name], 0);
        // A name with under a hundredth of the column's longest could not be seen beside that.
        if (column.parts.empty() ||
            (column.parts.size() < kept && self_ns >= column.parts.front().self_ns / 100)) {
            column.parts.push_back({name, self_ns});
        }
        column.in_ranges_ns += self_ns;
    }
    names_.clear();
}

}  // namespace tare::detail
