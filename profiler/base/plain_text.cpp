#include "profiler/base/plain_text.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "profiler/base/json_text.hpp"

namespace tare::detail {
namespace {

constexpr std::string_view digits = "0123456789";

/// Takes a number, without its leading zeros, or else one byte.
std::string_view take_token(std::string_view& text) {
    const std::size_t length =
        std::clamp<std::size_t>(text.find_first_not_of(digits), 1, text.size());
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(length);
    return token.substr(std::min(token.find_first_not_of('0'), length - 1));
}

}  // namespace

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(
        text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

std::string printable(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        const std::size_t length = utf8_length(text);
        const bool is_c1 =
            length == 2 && byte == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0;
        if (length == 0 || byte < 0x20 || byte == 0x7F || is_c1) {
            out += fmt::format("\\x{:02x}", byte);
            text.remove_prefix(1);
        } else {
            out += text.substr(0, length);
            text.remove_prefix(length);
        }
    }
    return out;
}

bool NaturalOrder::operator()(std::string_view a, std::string_view b) const {
    std::string_view rest_of_a = a;
    std::string_view rest_of_b = b;
    while (!rest_of_a.empty() && !rest_of_b.empty()) {
        const std::string_view x = take_token(rest_of_a);
        const std::string_view y = take_token(rest_of_b);
        if (x != y) {
            return is_number(x) && is_number(y) ? std::pair{x.size(), x} < std::pair{y.size(), y}
                                                : x < y;
        }
    }
    return rest_of_a.empty() && rest_of_b.empty() ? a < b : rest_of_a.empty();
}

bool is_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of(digits) == std::string_view::npos;
}

std::string rank_title(std::string_view rank) {
    return fmt::format("{}{}", is_number(rank) ? "rank " : "", rank);
}

}  // namespace tare::detail
