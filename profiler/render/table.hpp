#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "profiler/base/plain_text.hpp"

namespace tare::inline rendering {

using detail::printable;
using detail::width_of;

/// A figure that is above zero, but too small to show.
struct Below {
    double bound;
};

/// Nothing, text, a figure, an exact count, or a yes or no. A figure that is not finite is shown as
/// unavailable.
using Cell = std::variant<std::monostate, std::string, double, Below, std::int64_t, bool>;

inline bool is_figure(const Cell& cell) {
    return std::holds_alternative<double>(cell) || std::holds_alternative<Below>(cell) ||
           std::holds_alternative<std::int64_t>(cell);
}

struct Column {
    std::string heading;
    /// A heading over this and its neighbours of the same group.
    std::string group{};
    /// Figures get three significant digits, but no more decimals than this.
    int most_decimals = 2;
    /// The column's text may be elided in the middle to fit a terminal.
    bool may_shrink = false;
    /// Right-aligns text, for figures that are already formatted.
    bool goes_right = false;
};

/// Records inside a row, which only JSON shows.
struct NestedList {
    std::string key;
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> records{};
};

struct TableRow {
    std::vector<Cell> cells;
    /// Shown in place of the cells that the row lacks.
    std::string remark{};
    bool dim = false;
    std::vector<NestedList> lists{};
};

struct Table {
    std::string title;
    std::vector<Column> columns;
    std::vector<TableRow> rows{};
    /// Shown only on request, where the format allows.
    bool is_folded = false;
    /// Shown under it, each as a paragraph.
    std::vector<std::string> sentences{};
};

/// What a person reads, in order.
struct Report {
    std::vector<std::string> heading;
    std::vector<Table> tables;
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
    /// If there is one, it is the first line.
    std::string verdict{};
    /// What the verdict could have missed. It follows on the same line.
    std::string verdict_limits{};
    /// A shell command to copy. It follows the notes, on one line however long.
    std::string command{};
};

/// Three significant digits, without an exponent.
std::string format_figure(double value, int most_decimals = 2);

/// A share as a percentage with its sign: 0.05 is "+5.0%".
std::string format_change(double share);

std::string format_cell(const Cell& cell, const Column& column);

/// Cuts the middle out of `text`, since long names often differ only at one end.
std::string shortened(const std::string& text, std::size_t width);

}  // namespace tare::inline rendering
