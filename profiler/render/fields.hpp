#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "profiler/render/table.hpp"

namespace tare::inline rendering {

/// One column of a report on `Item`s. A report has one list of these, whatever its format.
template <class Item>
struct Field {
    using Get = std::function<Cell(const Item&)>;

    /// Its name in CSV and JSON. Empty if only people see it.
    std::string key{};
    Get value{};
    /// With no heading, only programs see it.
    Column column{};
    /// What people see, if that is not `value`.
    Get shown{};
    /// Hides the column from people if it is blank in every row.
    bool is_optional = false;
};

template <class Item>
using Fields = std::vector<Field<Item>>;

/// For CSV and JSON.
template <class Item>
Table table_for_programs(const Fields<Item>& fields, const std::vector<const Item*>& items) {
    Table table{"", {}, std::vector<TableRow>(items.size())};
    for (const Field<Item>& field : fields) {
        if (!field.key.empty()) {
            table.columns.push_back({field.key});
            for (std::size_t index = 0; index < items.size(); ++index) {
                table.rows[index].cells.push_back(field.value(*items[index]));
            }
        }
    }
    return table;
}

/// For text, Markdown and HTML.
template <class Item>
Table table_for_people(std::string title, const Fields<Item>& fields,
                       const std::vector<const Item*>& items) {
    Table table{std::move(title), {}, std::vector<TableRow>(items.size())};
    for (const Field<Item>& field : fields) {
        if (field.column.heading.empty()) {
            continue;
        }
        std::vector<Cell> cells(items.size());
        std::ranges::transform(items, cells.begin(), [&](const Item* item) {
            return (field.shown ? field.shown : field.value)(*item);
        });
        const auto is_blank = [&](const Cell& cell) {
            return format_cell(cell, field.column).empty();
        };
        if (!field.is_optional || !std::ranges::all_of(cells, is_blank)) {
            table.columns.push_back(field.column);
            for (std::size_t index = 0; index < items.size(); ++index) {
                table.rows[index].cells.push_back(std::move(cells[index]));
            }
        }
    }
    return table;
}

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
    std::vector<const Item*> pointers(items.size());
    std::ranges::transform(items, pointers.begin(), [](const Item& item) { return &item; });
    return pointers;
}

}  // namespace tare::inline rendering
