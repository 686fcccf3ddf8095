#pragma once

#include <cstdint>
#include <string>

#include "harness/report/markdown.hpp"
#include "harness/report/records.hpp"
#include "harness/report/text.hpp"

namespace tare::harness {

enum class Format : std::uint8_t { text, markdown, csv, json };

inline bool is_for_people(Format format) {
    return format == Format::text || format == Format::markdown;
}

/// For standard output, in one of the formats for people.
inline std::string render(const Report& report, Format format) {
    return format == Format::markdown ? render_markdown(report)
                                      : render_text(report, terminal_wants_colour());
}

}  // namespace tare::harness
