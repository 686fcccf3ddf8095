#include "profiler/analysis/strict_json.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"

namespace tare::detail {
namespace {

/// 1 if `text` begins with the escape of a high surrogate, 2 for a low one, and otherwise 0.
int surrogate_at(std::string_view text) {
    if (text.size() < 6 || !(text.starts_with("\\ud") || text.starts_with("\\uD"))) {
        return 0;
    }
    const std::size_t digit = std::string_view{"89abABcdefCDEF"}.find(text[3]);
    return digit == std::string_view::npos ? 0 : 1 + static_cast<int>(digit >= 6);
}

/// Copies one character of a string's inside to `out`. Returns the bytes that it took.
std::size_t copy_in_string(std::string_view text, std::string& out) {
    const auto byte = static_cast<unsigned char>(text.front());
    if (const int half = surrogate_at(text)) {
        // Python writes a lone half for each byte of a file name that is not UTF-8.
        const bool is_pair = half == 1 && surrogate_at(text.substr(6)) == 2;
        out += is_pair ? text.substr(0, 12) : "\\ufffd";
        return is_pair ? 12 : 6;
    }
    const std::size_t length = byte == '\\' ? 2 : utf8_length(text);
    if (length == 0 || (byte < 0x20 && byte != '\n')) {
        out += fmt::format("\\u{:04x}", length == 0 ? 0xFFFD : int{byte});
        return 1;
    }
    out += text.substr(0, length);
    return std::min(length, text.size());
}

std::size_t non_finite_length(std::string_view text) {
    const std::size_t sign = text.starts_with('-') ? 1 : 0;
    for (const std::string_view word : {"NaN", "Infinity", "nan", "inf"}) {
        if (text.substr(sign).starts_with(word)) {
            return sign + word.size();
        }
    }
    return 0;
}

}  // namespace

std::size_t StrictJson::convert(std::string_view text, bool is_last, std::string& out) {
    const std::size_t look_ahead = is_last ? 0 : 12;  // The longest piece, a surrogate pair.
    std::size_t at = 0;
    while (at + look_ahead < text.size()) {
        const char first = text[at];
        if (in_string_ &&
            (first < ' ' || first == '\\' || static_cast<unsigned char>(first) > 0x7F)) {
            at += copy_in_string(text.substr(at), out);
            continue;
        }
        if (!in_string_ &&
            (first == '-' || first == 'N' || first == 'I' || first == 'n' || first == 'i')) {
            if (const std::size_t length = non_finite_length(text.substr(at))) {
                out += "null";
                at += length;
                continue;
            }
        }
        if (!in_string_) {
            line_ += first == '\n' ? 1U : 0U;
            depth_ += static_cast<int>(first == '[' || first == '{') -
                      static_cast<int>(depth_ > 0 && (first == ']' || first == '}'));
        }
        if (depth_ > max_json_depth) {
            throw std::runtime_error{
                fmt::format("line {}: nested more than {} deep", line_, max_json_depth)};
        }
        in_string_ = in_string_ != (first == '"');
        out += first;
        ++at;
    }
    return at;
}

void require_utf8(std::string_view start) {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
        start.substr(0, 2).find('\0') != std::string_view::npos) {
        throw std::runtime_error{"the file is UTF-16, or is not text. Save it as UTF-8"};
    }
}

}  // namespace tare::detail
