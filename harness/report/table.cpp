#include "harness/report/table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "profiler/formats/json_text.hpp"

namespace tare::harness {

std::string format_figure(double value, int most_decimals) {
    if (!std::isfinite(value)) {
        return "-";
    }
    if (value == 0) {
        return "0";
    }
    const auto magnitude = [](double x) {
        return static_cast<int>(std::floor(std::log10(std::abs(x))));
    };
    const double unit = std::pow(10.0, std::max(magnitude(value) - 2, -most_decimals));
    const double rounded = std::round(value / unit) * unit;
    if (rounded == 0) {
        return fmt::format("{:.{}f}", 0.0, most_decimals);
    }
    return fmt::format("{:.{}f}", rounded, std::clamp(2 - magnitude(rounded), 0, most_decimals));
}

std::string format_change(double share) {
    constexpr double most = 1000;
    if (share > most) {
        return "+∞";
    }
    return std::isnan(share) ? "-"
                             : fmt::format("{:+.{}f}%", 100 * share, std::abs(share) < 1 ? 1 : 0);
}

std::string format_cell(const Cell& cell, const Column& column) {
    if (const auto* text = std::get_if<std::string>(&cell)) {
        return printable(*text);
    }
    if (const auto* figure = std::get_if<double>(&cell)) {
        return format_figure(*figure, column.most_decimals);
    }
    if (const auto* count = std::get_if<std::int64_t>(&cell)) {
        return std::to_string(*count);
    }
    if (const auto* below = std::get_if<Below>(&cell)) {
        return '<' + format_figure(below->bound, column.most_decimals);
    }
    if (const auto* flag = std::get_if<bool>(&cell)) {
        return *flag ? "yes" : "no";
    }
    return {};
}

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(
        text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

std::string shortened(const std::string& text, std::size_t width) {
    const std::size_t length = width_of(text);
    if (length <= width) {
        return text;
    }
    const std::size_t tail = (width - 1) / 3;
    std::string out;
    std::size_t seen = 0;
    for (const char& byte : text) {
        seen += width_of({&byte, 1});
        if (seen <= width - 1 - tail || seen > length - tail) {
            out += byte;
        } else if (!out.ends_with("…")) {
            out += "…";
        }
    }
    return out;
}

std::string printable(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        const std::size_t length = detail::utf8_length(text);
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

}  // namespace tare::harness
