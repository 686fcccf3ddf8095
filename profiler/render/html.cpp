#include "profiler/render/html.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"
#include "profiler/render/svg.hpp"

namespace tare::inline rendering {
namespace {

std::string group_headings(const Table& table) {
    std::string out;
    for (auto first = table.columns.begin(); first != table.columns.end();) {
        const auto last = std::find_if(first, table.columns.end(), [&](const Column& column) {
            return column.group != first->group;
        });
        out +=
            fmt::format(R"(<th colspan="{}">{}</th>)", last - first, escape_markup(first->group));
        first = last;
    }
    return out;
}

std::string cell_markup(const char* tag, const std::string& text, const Column& column) {
    constexpr std::size_t most_shrunk = 48;
    constexpr std::size_t most_characters = 300;
    return fmt::format("<{0}{1}>{2}</{0}>", tag, column.may_shrink ? R"( class="words")" : "",
                       escape_markup(text, column.may_shrink ? most_shrunk : most_characters));
}

}  // namespace

std::string html_page(std::string_view title, const PageAssets& assets, std::string_view body) {
    return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style>
</head>
<body>
{}<script>
{}</script>
</body>
</html>
)",
                       escape_markup(title), chart_style, assets.style, body, assets.script);
}

std::string html_table(const Table& table) {
    std::string out = table.title.empty() ? "" : "<h3>" + escape_markup(table.title) + "</h3>";
    out += R"(<div class="scroll" tabindex="0"><table><tr>)";
    if (std::ranges::count(table.columns, "", &Column::group) < std::ssize(table.columns)) {
        out += group_headings(table) + "</tr><tr>";
    }
    for (const Column& column : table.columns) {
        out += cell_markup("th", column.heading, column);
    }
    for (const TableRow& row : table.rows) {
        out += row.dim ? "</tr>\n<tr class=\"faint\">" : "</tr>\n<tr>";
        for (std::size_t index = 0; index < row.cells.size(); ++index) {
            const Column& column = table.columns[index];
            out += cell_markup("td", format_cell(row.cells[index], column), column);
        }
        if (row.cells.size() < table.columns.size()) {
            out += fmt::format(R"(<td colspan="{}">{}</td>)",
                               table.columns.size() - row.cells.size(), escape_markup(row.remark));
        }
    }
    return out + "</tr></table></div>\n";
}

std::string html_paragraph(std::string_view classes, std::string_view text) {
    constexpr std::size_t most_characters = 600;
    return fmt::format("<p class=\"{}\">{}</p>\n", classes, escape_markup(text, most_characters));
}

std::string html_section(std::string_view id, std::string_view heading, std::string_view markup) {
    return markup.empty() ? ""
                          : fmt::format("<section id=\"{}\" data-group><h2>{}</h2>\n{}</section>\n",
                                        id, heading, markup);
}

std::string html_fold(std::string_view id, std::string_view summary, std::string_view markup,
                      std::string_view attributes) {
    return markup.empty()
               ? ""
               : fmt::format("<details id=\"{}\" {}><summary>{}</summary>\n{}</details>\n", id,
                             attributes, summary, markup);
}

std::string html_data(std::string_view id, std::string_view json) {
    return fmt::format("<script id=\"{}\" type=\"application/json\">{}</script>\n", id, json);
}

std::string script_string(std::string_view text, std::size_t most_characters) {
    std::string out;
    for (const char character : detail::json_string(shortened(printable(text), most_characters))) {
        character == '<' ? out += "\\u003c" : out += character;
    }
    return out;
}

}  // namespace tare::inline rendering
