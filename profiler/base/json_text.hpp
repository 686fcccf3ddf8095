#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tare::detail {

/// The length of the well-formed UTF-8 character that `text` starts with, or 0 if there is none.
std::size_t utf8_length(std::string_view text) noexcept;

/// Appends `text` as a strict JSON string. Each byte that is not UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

inline std::string json_string(std::string_view text) {
    std::string out;
    append_json_string(out, text);
    return out;
}

}  // namespace tare::detail
