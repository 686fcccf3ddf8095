#pragma once

#include <string>
#include <string_view>

#include "profiler/render/table.hpp"

/// What all web pages share. The folder `page` has their common style and scripts.
namespace tare::inline rendering {

/// page/assets.cmake makes these.
struct PageAssets {
    std::string_view style;
    std::string_view script;
};

/// A whole page, which needs no other file. `body` is markup.
std::string html_page(std::string_view title, const PageAssets& assets, std::string_view body);

/// It scrolls sideways where the screen is narrow. Text that may shrink is shortened.
std::string html_table(const Table& table);

/// `text` is escaped, and shortened if it is very long.
std::string html_paragraph(std::string_view classes, std::string_view text);

// These two take markup, and give nothing if `markup` is empty. A page's filter may hide an element
// that has the attribute `data-group` when nothing in it matches.
std::string html_section(std::string_view id, std::string_view heading, std::string_view markup);
/// The page's address keeps, by `id`, whether it is open.
std::string html_fold(std::string_view id, std::string_view summary, std::string_view markup,
                      std::string_view attributes = "data-group");

// JSON for a page's scripts.

/// The element that holds `json`, whose strings are from script_string().
std::string html_data(std::string_view id, std::string_view json);

/// `text` as people read it, in at most that many characters. It cannot end a script element.
std::string script_string(std::string_view text, std::size_t most_characters);

/// A list of what `text_of` gives for each item.
std::string script_list(const auto& items, auto text_of) {
    std::string out = "[";
    for (const auto& item : items) {
        out += out.size() > 1 ? "," : "";
        out += text_of(item);
    }
    return out + ']';
}

}  // namespace tare::inline rendering
