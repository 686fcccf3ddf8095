#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/base/json_text.hpp"
#include "profiler/render/format.hpp"

namespace tare::inline rendering {
namespace {

/// Like printable(), but keeps tabs and line breaks, which a quoted field can hold.
std::string without_controls(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\t\r\n"), text.size());
        out.append(printable(text.substr(0, end))).append(text.substr(end, 1));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return out;
}

std::string csv_text(std::string_view given) {
    std::string text = without_controls(given);
    const bool is_formula =
        !text.empty() && std::string_view{"=+-@\t\r"}.find(text.front()) != std::string_view::npos;
    if (!is_formula && text.find_first_of("\",;\r\n") == std::string::npos) {
        return text;
    }
    std::string out = is_formula ? "\"'" : "\"";
    for (const char character : text) {
        out.append(character == '"' ? 2 : 1, character);
    }
    return out + '"';
}

std::string encode(const Cell& cell, std::string (*quote)(std::string_view), const char* nothing) {
    if (const auto* text = std::get_if<std::string>(&cell)) {
        return quote(*text);
    }
    if (const auto* flag = std::get_if<bool>(&cell)) {
        return *flag ? "true" : "false";
    }
    if (const auto* count = std::get_if<std::int64_t>(&cell)) {
        return fmt::to_string(*count);
    }
    const auto* figure = std::get_if<double>(&cell);
    return figure != nullptr && std::isfinite(*figure) ? fmt::to_string(*figure) : nothing;
}

std::vector<std::string> members_of(const std::vector<Column>& columns,
                                    const std::vector<Cell>& cells) {
    std::vector<std::string> members(columns.size());
    for (std::size_t index = 0; index < members.size(); ++index) {
        members[index] = detail::json_string(columns[index].heading) + ": " +
                         encode(cells.at(index), detail::json_string, "null");
    }
    return members;
}

std::string list_member(const NestedList& list) {
    std::vector<std::string> items;
    items.reserve(list.records.size());
    for (const std::vector<Cell>& record : list.records) {
        items.push_back(fmt::format("{{{}}}", fmt::join(members_of(list.columns, record), ", ")));
    }
    return fmt::format("{}: [{}]", detail::json_string(list.key), fmt::join(items, ", "));
}

}  // namespace

std::string render_csv(const Table& table) {
    std::vector<std::string> fields;
    fields.reserve(table.columns.size());
    for (const Column& column : table.columns) {
        fields.push_back(csv_text(column.heading));
    }
    std::string out = fmt::format("{}\n", fmt::join(fields, ","));
    for (const TableRow& row : table.rows) {
        for (std::size_t index = 0; index < fields.size(); ++index) {
            fields[index] = encode(row.cells.at(index), csv_text, "");
        }
        out += fmt::format("{}\n", fmt::join(fields, ","));
    }
    return out;
}

std::string render_json(const Table& table, const std::vector<std::string>& warnings,
                        const Facts& facts, std::string_view list,
                        const std::vector<NestedList>& other_lists) {
    std::vector<std::string> rows;
    for (const TableRow& row : table.rows) {
        std::vector<std::string> members = members_of(table.columns, row.cells);
        std::ranges::transform(row.lists, std::back_inserter(members), list_member);
        rows.push_back(fmt::format("\n    {{{}}}", fmt::join(members, ", ")));
    }
    std::vector<std::string> quoted;
    quoted.reserve(warnings.size());
    for (const std::string& warning : warnings) {
        quoted.push_back(detail::json_string(warning));
    }
    std::string out = "{\n";
    for (const auto& [key, value] : facts) {
        out += fmt::format("  {}: {},\n", detail::json_string(key),
                           encode(value, detail::json_string, "null"));
    }
    for (const NestedList& other : other_lists) {
        out += fmt::format("  {},\n", list_member(other));
    }
    return out + fmt::format("  {}: [{}\n  ],\n  \"warnings\": [{}]\n}}\n",
                             detail::json_string(list), fmt::join(rows, ","),
                             fmt::join(quoted, ", "));
}

}  // namespace tare::inline rendering
