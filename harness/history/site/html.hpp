#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profiler/render/table.hpp"

namespace tare::harness {

/// It scrolls sideways where the screen is narrow.
std::string html_table(const Table& table);

/// `text` is escaped, and shortened if it is very long.
std::string html_paragraph(std::string_view classes, std::string_view text);

// These two take markup, and give nothing if `markup` is empty. The filter hides an element that
// has the attribute `data-group` when nothing in it matches.
std::string html_section(std::string_view id, std::string_view heading, std::string_view markup);
/// The page's address keeps, by `id`, whether it is open.
std::string html_fold(std::string_view id, std::string_view summary, std::string_view markup,
                      std::string_view attributes = "data-group");

/// The attributes of an element that shows in the view of all machines, in one machine's, or in
/// both.
std::string view_attributes(bool is_for_all, std::optional<std::size_t> machine);

/// A short piece of the line with that index, for a legend.
std::string line_key(std::size_t index);

}  // namespace tare::harness
