#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Users' text in output that people read.
namespace tare::detail {

/// The width of `text` in characters.
std::size_t width_of(std::string_view text);

/// `text` with each control character spelled out, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// Runs of digits compare as numbers, so "Step_2" comes before "Step_10".
struct NaturalOrder {
    bool operator()(std::string_view a, std::string_view b) const;
};

bool is_number(std::string_view text);

/// "rank 3", or the text itself if it is no number.
std::string rank_title(std::string_view rank);

}  // namespace tare::detail
