#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "profiler/render/format.hpp"

namespace tare::inline rendering {
namespace {

std::string escape(std::string_view text) {
    constexpr std::string_view markup = "\\`*_[]<>|&~#!$@";
    const auto is_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string out;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool inside_word = text[at] == '_' && at > 0 && is_word(at - 1) && is_word(at + 1);
        if (markup.find(text[at]) != std::string_view::npos && !inside_word) {
            out += '\\';
        }
        out += text[at];
    }
    return out;
}

std::string prose(std::string_view text) { return escape(printable(text)); }

std::string render_table(const Table& table) {
    std::string headings = "|";
    std::string rule = "|";
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const Column& column = table.columns[index];
        // Markdown has no spanning headings, so a group is named over its first column.
        const bool opens_group =
            !column.group.empty() && (index == 0 || table.columns[index - 1].group != column.group);
        headings += fmt::format(" {}{} |", opens_group ? prose(column.group) + ": " : "",
                                prose(column.heading));
        const bool has_figures = std::ranges::any_of(table.rows, [&](const TableRow& row) {
            return index < row.cells.size() && is_figure(row.cells[index]);
        });
        rule += has_figures || column.goes_right ? "--:|" : "---|";
    }
    std::string out = table.title.empty() ? "" : fmt::format("\n### {}\n", prose(table.title));
    if (table.is_folded) {
        // Blank lines make the title Markdown, so that it is escaped like all else.
        out = fmt::format("\n<details><summary>\n\n{}\n\n</summary>\n", prose(table.title));
    }
    out += fmt::format("\n{}\n{}\n", headings, rule);
    for (const TableRow& row : table.rows) {
        out += '|';
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            const std::string remark = index == row.cells.size() ? prose(row.remark) : "";
            out += fmt::format(" {} |",
                               index < row.cells.size()
                                   ? escape(format_cell(row.cells[index], table.columns[index]))
                                   : remark);
        }
        out += '\n';
    }
    for (const std::string& sentence : table.sentences) {
        out += fmt::format("\n{}\n", prose(sentence));
    }
    return out + (table.is_folded ? "\n</details>\n" : "");
}

/// Keeps the first `kept` of `items`. Returns how many were removed.
template <class Items>
std::size_t keep_first(Items& items, std::size_t kept) {
    const std::size_t gone = items.size() - std::min(items.size(), kept);
    items.resize(items.size() - gone);
    return gone;
}

}  // namespace

std::string render_markdown(const Report& report) {
    const std::string limits = report.verdict_limits.empty() ? "" : ' ' + report.verdict_limits;
    std::string out = report.verdict.empty()
                          ? ""
                          : fmt::format("**{}**{}\n\n", prose(report.verdict), prose(limits));
    for (const std::string& text : report.heading) {
        out += fmt::format("- {}\n", prose(text));
    }
    for (const std::string& warning : report.warnings) {
        out += fmt::format("\n**Warning:** {}\n", prose(warning));
    }
    for (const Table& table : report.tables) {
        out += render_table(table);
    }
    out += '\n';
    for (const std::string& note : report.notes) {
        out += fmt::format("- {}\n", prose(note));
    }
    // Indented, and not fenced: no text can end such a block.
    return report.command.empty() ? out
                                  : fmt::format("{}\n      {}\n", out, printable(report.command));
}

std::string render_comment(Report report) {
    std::string out = render_markdown(report);
    report.notes.emplace_back();
    std::size_t left_out = 0;
    std::size_t most_rows = 2000;
    // Drop rows of folded tables first, down to a screenful, and only then other rows.
    for (std::size_t most_folded = most_rows; out.size() > max_comment_bytes && most_rows > 0;) {
        most_folded = most_folded * 3 / 4;
        most_rows = most_folded < 20 ? most_rows * 3 / 4 : most_rows;
        for (Table& table : report.tables) {
            left_out += keep_first(table.rows, table.is_folded ? most_folded : most_rows);
            left_out += keep_first(table.sentences, most_folded);
        }
        std::erase_if(report.tables, [](const Table& table) { return table.rows.empty(); });
        left_out += keep_first(report.warnings, std::min<std::size_t>(most_rows, 20));
        report.notes.back() = fmt::format(
            "{} lines are left out to fit a comment. --format text shows them all.", left_out);
        out = render_markdown(report);
    }
    return out;
}

}  // namespace tare::inline rendering
