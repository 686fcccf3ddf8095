#include "profiler/render/table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tare::inline rendering {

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

}  // namespace tare::inline rendering
