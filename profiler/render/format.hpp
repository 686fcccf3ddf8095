#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/render/table.hpp"

/// The forms in which a report or a table is written.
namespace tare::inline rendering {

inline constexpr std::size_t text_width = 120;

/// With its columns as close together as they can be drawn.
bool fits_text_width(const Table& table);

/// For a terminal: aligned decimals, within `text_width` unless names or figures are huge.
std::string render_text(const Report& report, bool colour);

/// Whether standard output is a terminal that wants colour.
bool terminal_wants_colour();

/// GitHub's Markdown. No text in the report can become markup.
std::string render_markdown(const Report& report);

/// GitHub refuses a comment of over 65,536 characters. This leaves room to add a little.
inline constexpr std::size_t max_comment_bytes = 60'000;

/// Like render_markdown(), but drops trailing rows to fit, and notes how many.
std::string render_comment(Report report);

// A table for programs to read: headings are keys, and figures are unrounded.

/// Text that a spreadsheet would run as a formula gets a leading apostrophe. Control characters
/// other than tabs and line breaks are spelled out, as `\x1b`.
std::string render_csv(const Table& table);

using Facts = std::vector<std::pair<std::string, Cell>>;

/// Strict JSON: an object with `facts`, the rows under the key `list`, and `warnings`. An
/// unavailable figure is null.
std::string render_json(const Table& table, const std::vector<std::string>& warnings,
                        const Facts& facts = {}, std::string_view list = "rows",
                        const std::vector<NestedList>& other_lists = {});

enum class Format : std::uint8_t { text, markdown, csv, json };

inline bool is_for_people(Format format) {
    return format == Format::text || format == Format::markdown;
}

/// For standard output, in one of the formats for people.
inline std::string render(const Report& report, Format format) {
    return format == Format::markdown ? render_markdown(report)
                                      : render_text(report, terminal_wants_colour());
}

}  // namespace tare::inline rendering
