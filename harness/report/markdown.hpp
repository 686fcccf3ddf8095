#pragma once

#include <string>

#include "harness/report/table.hpp"

namespace tare::harness {

/// GitHub's Markdown. No text in the report can become markup.
std::string render_markdown(const Report& report);

/// GitHub refuses a comment of over 65,536 characters. This leaves room to add a little.
inline constexpr std::size_t max_comment_bytes = 60'000;

/// The same, less as many last rows as it takes to fit, and a note of how many.
std::string render_comment(Report report);

}  // namespace tare::harness
