#pragma once

#include <string>
#include <string_view>

#include "harness/report/table.hpp"

namespace tare::harness {

/// Without its title. It scrolls sideways where the screen is narrow.
std::string html_table(const Table& table);

/// A whole page that needs no other file. Its search box hides each element whose `data-name` lacks
/// a word that was typed.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace tare::harness
