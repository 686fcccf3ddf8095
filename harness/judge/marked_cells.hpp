#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "harness/judge/ties.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {

/// The cells of a right-aligned column: each figure, in `unit`s, with its interval and tie marks.
inline std::vector<std::string> marked_cells(const std::vector<Estimate>& intervals,
                                             double unit = 1) {
    std::vector<std::string> cells = tie_marks(intervals);
    std::size_t width = 0;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        cells[index] = fmt::format("±{} {}", format_figure(intervals[index].half_width() / unit, 1),
                                   cells[index]);
        width = std::max(width, width_of(cells[index]));
    }
    for (std::size_t index = 0; index < cells.size(); ++index) {
        cells[index] = fmt::format("{} {:{}}", format_figure(intervals[index].value / unit, 1),
                                   cells[index], width);
    }
    return cells;
}

}  // namespace tare::harness
