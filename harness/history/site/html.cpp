#include "harness/history/site/html.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profiler/render/svg.hpp"

namespace tare::harness {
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

}  // namespace

std::string html_table(const Table& table) {
    std::string out = table.title.empty() ? "" : "<h3>" + escape_markup(table.title) + "</h3>";
    out += R"(<div class="scroll" tabindex="0"><table><tr>)";
    if (std::ranges::count(table.columns, "", &Column::group) < std::ssize(table.columns)) {
        out += group_headings(table) + "</tr><tr>";
    }
    for (const Column& column : table.columns) {
        out += "<th>" + escape_markup(column.heading) + "</th>";
    }
    for (const TableRow& row : table.rows) {
        out += row.dim ? "</tr>\n<tr class=\"faint\">" : "</tr>\n<tr>";
        for (std::size_t index = 0; index < row.cells.size(); ++index) {
            out += "<td>" + escape_markup(format_cell(row.cells[index], table.columns[index])) +
                   "</td>";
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

std::string view_attributes(bool is_for_all, std::optional<std::size_t> machine) {
    // The page's script calls the view of all machines -1.
    const std::string own = machine ? fmt::to_string(*machine) : "";
    return is_for_all ? fmt::format(R"(data-views="-1{}{}")", machine ? " " : "", own)
                      : fmt::format(R"(data-views="{}" hidden)", own);
}

std::string line_key(std::size_t index) {
    return fmt::format(
        R"(<svg class="key" viewBox="0 0 28 10" aria-hidden="true"><path class="line l{} d{}" d="M2 5h24"/></svg>)",
        index % 12, index % 5);
}

}  // namespace tare::harness
