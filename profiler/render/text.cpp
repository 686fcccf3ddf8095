#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <fmt/color.h>

#include "profiler/render/format.hpp"

namespace tare::inline rendering {
namespace {

std::string spaces(std::size_t wanted, std::size_t used) {
    std::string padding(wanted - std::min(wanted, used), ' ');
    return padding;
}

/// The heading and then each row's cell, all of one width. Text goes left, and figures right with
/// their decimal points in line.
std::vector<std::string> lay_out(const Table& table, std::size_t index, std::size_t most_width) {
    const Column& column = table.columns[index];
    std::vector<std::string> cells;
    bool has_figures = false;
    for (const TableRow& row : table.rows) {
        const Cell cell = index < row.cells.size() ? row.cells[index] : Cell{};
        has_figures = has_figures || is_figure(cell);
        const std::string text = format_cell(cell, column);
        cells.push_back(column.may_shrink ? shortened(text, most_width) : text);
    }
    const auto fraction = [](const std::string& cell) {
        return cell.size() - std::min(cell.find('.'), cell.size());
    };
    std::size_t longest_fraction = 0;
    for (const std::string& cell : cells) {
        longest_fraction = std::max(longest_fraction, has_figures ? fraction(cell) : 0);
    }
    for (std::string& cell : cells) {
        cell += spaces(longest_fraction, fraction(cell));
    }
    cells.insert(cells.begin(), printable(column.heading));
    const std::size_t width = width_of(std::ranges::max(cells, {}, width_of));
    for (std::string& cell : cells) {
        cell.insert(has_figures || column.goes_right ? 0 : cell.size(),
                    spaces(width, width_of(cell)));
    }
    return cells;
}

using Columns = std::vector<std::vector<std::string>>;

std::size_t total_width(const Columns& columns, std::size_t gap,
                        std::size_t most_each = text_width) {
    std::size_t width = gap * (columns.size() - 1);
    for (const std::vector<std::string>& column : columns) {
        width += std::min(most_each, width_of(column.front()));
    }
    return width;
}

/// Neighbouring columns under one heading, which may be empty.
struct ColumnGroup {
    std::string heading;
    std::size_t first;
    std::size_t width;  ///< With the gaps inside it.
};

std::vector<ColumnGroup> groups_of(const Table& table, const Columns& columns, std::size_t gap) {
    std::vector<ColumnGroup> groups;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const std::size_t width = width_of(columns[index].front());
        if (index > 0 && table.columns[index].group == table.columns[index - 1].group) {
            groups.back().width += gap + width;
        } else {
            groups.push_back({printable(table.columns[index].group), index, width});
        }
    }
    return groups;
}

/// Pads the first column of each group whose heading is wider than its columns.
void make_room_for_groups(const Table& table, Columns& columns) {
    for (const auto& [heading, first, width] : groups_of(table, columns, 2)) {
        for (std::string& cell : columns[first]) {
            cell.insert(0, spaces(heading.empty() ? 0 : width_of(heading) + 2, width));
        }
    }
}

Columns lay_out(const Table& table) {
    constexpr std::size_t least_width = 24;
    const auto with_most = [&](std::size_t width) {
        Columns columns;
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            columns.push_back(lay_out(table, index, width));
        }
        make_room_for_groups(table, columns);
        return columns;
    };
    const Columns wide = with_most(text_width);
    std::size_t most = text_width;
    while (most > least_width && total_width(wide, 2, most) > text_width) {
        --most;
    }
    return with_most(most);
}

class TextWriter {
public:
    explicit TextWriter(bool colour) : colour_{colour} {}

    void line(std::string text, fmt::text_style style = {}) {
        text.erase(text.find_last_not_of(' ') + 1);
        out_ += colour_ ? fmt::format(style, "{}", text) : text;
        out_ += '\n';
    }

    void paragraph(const std::string& text, fmt::text_style style = {}) {
        std::istringstream words{printable(text)};
        std::string current;
        for (std::string word; words >> word; current += word + ' ') {
            if (!current.empty() && width_of(current) + width_of(word) > text_width) {
                line(current, style);
                current = "  ";
            }
        }
        line(current, style);
    }

    void table(const Table& table) {
        const Columns columns = lay_out(table);
        const std::string gap = total_width(columns, 2) <= text_width ? "  " : " ";
        const auto joined = [&](std::size_t row, std::size_t count) {
            std::string text;
            for (std::size_t index = 0; index < count; ++index) {
                text += columns[index][row] + gap;
            }
            return text;
        };
        if (!out_.empty()) {
            line("");
        }
        if (!table.title.empty()) {
            paragraph(table.title, fmt::emphasis::bold);
        }
        group_headings(table, columns, gap);
        line(joined(0, columns.size()));
        for (std::size_t index = 0; index < table.rows.size(); ++index) {
            const TableRow& row = table.rows[index];
            line(joined(index + 1, row.cells.size()) + printable(row.remark),
                 row.dim ? fmt::emphasis::faint : fmt::text_style{});
        }
        if (!table.sentences.empty()) {
            line("");
        }
        for (const std::string& sentence : table.sentences) {
            paragraph(sentence);
        }
    }

    std::string take() && { return std::move(out_); }

private:
    void group_headings(const Table& table, const Columns& columns, const std::string& gap) {
        std::string text;
        for (const auto& [heading, first, width] : groups_of(table, columns, gap.size())) {
            text += heading.empty() ? spaces(width, 0)
                                    : fmt::format("{:-^{}}", ' ' + heading + ' ', width);
            text += gap;
        }
        if (text.find_first_not_of(' ') != std::string::npos) {
            line(text);
        }
    }

    bool colour_;
    std::string out_;
};

}  // namespace

bool fits_text_width(const Table& table) { return total_width(lay_out(table), 1) <= text_width; }

std::string render_text(const Report& report, bool colour) {
    TextWriter writer{colour};
    if (!report.verdict.empty()) {
        writer.paragraph(report.verdict + ' ' + report.verdict_limits, fmt::emphasis::bold);
    }
    for (const std::string& text : report.heading) {
        writer.paragraph(text);
    }
    for (const Table& table : report.tables) {
        writer.table(table);
    }
    writer.line("");
    for (const std::string& note : report.notes) {
        writer.paragraph(note);
    }
    if (!report.command.empty()) {
        writer.line("  " + printable(report.command));
    }
    for (const std::string& warning : report.warnings) {
        writer.paragraph("Warning: " + warning, fmt::fg(fmt::terminal_color::yellow));
    }
    return std::move(writer).take();
}

bool terminal_wants_colour() {
    const char* const terminal = std::getenv("TERM");
    return isatty(STDOUT_FILENO) == 1 && std::getenv("NO_COLOR") == nullptr &&
           terminal != nullptr && std::string_view{terminal} != "dumb";
}

}  // namespace tare::inline rendering
