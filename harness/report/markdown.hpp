#pragma once

#include <string>

#include "harness/report/table.hpp"

namespace tare::harness {

/// GitHub's Markdown. No text in the report can become markup.
std::string render_markdown(const Report& report);

}  // namespace tare::harness
