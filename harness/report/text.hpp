#pragma once

#include <string>

#include "harness/report/table.hpp"

namespace tare::harness {

inline constexpr std::size_t text_width = 120;

/// For a terminal: aligned decimals, within `text_width` unless names or figures are huge.
std::string render_text(const Report& report, bool colour);

/// Whether standard output is a terminal that wants colour.
bool terminal_wants_colour();

}  // namespace tare::harness
