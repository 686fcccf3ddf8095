#include "profiler/base/json_text.hpp"

#include <array>
#include <bit>
#include <iterator>

#include <fmt/format.h>

namespace tare::detail {

std::size_t utf8_length(std::string_view text) noexcept {
    if (text.empty()) {
        return 0;
    }
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > 4 || length > text.size()) {
        return 0;
    }
    char32_t code = lead & (0x7FU >> length);
    for (const char character : text.substr(1, length - 1)) {
        const auto byte = static_cast<unsigned char>(character);
        if ((byte & 0xC0U) != 0x80U) {
            return 0;
        }
        code = code << 6U | (byte & 0x3FU);
    }
    constexpr std::array<char32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_code[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    std::size_t plain = 0;
    while (plain < text.size()) {
        const auto byte = static_cast<unsigned char>(text[plain]);
        const std::size_t length = byte < 0x80 ? 1 : utf8_length(text.substr(plain));
        if (length > 0 && byte >= 0x20 && byte != '"' && byte != '\\') {
            plain += length;
            continue;
        }
        out += text.substr(0, plain);
        if (length == 0) {
            out += "\\ufffd";
        } else if (byte < 0x20) {
            fmt::format_to(std::back_inserter(out), "\\u{:04x}", byte);
        } else {
            out += '\\';
            out += text[plain];
        }
        text.remove_prefix(plain + 1);
        plain = 0;
    }
    out += text;
    out += '"';
}

}  // namespace tare::detail
