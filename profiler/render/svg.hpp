#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What all charts share. Charts follow the light or dark theme, and never rely on colour alone.
namespace tare::inline rendering {

/// Safe as the text of HTML or XML, and in a quoted attribute.
std::string escape_markup(std::string_view text);

/// Also shortens the text to `most` characters.
std::string escape_markup(std::string_view text, std::size_t most);

/// The colours, and the classes that charts use.
extern const std::string_view chart_style;

/// A class that gives a line its colour and its dashes.
std::string line_class(std::size_t index);

/// A whole file, with its style and background.
std::string svg_element(int width, int height, std::string_view title, std::string_view body);

/// `anchor` is start, middle or end, and `markup` is escaped already.
std::string svg_text(double x, double y, std::string_view anchor, std::string_view markup,
                     std::string_view more_classes = "");

/// Maps values to positions.
struct Axis {
    double low;
    double high;
    double from;
    double to;

    [[nodiscard]] double operator()(double value) const;
    /// About `count` round values between low and high.
    [[nodiscard]] std::vector<double> ticks(int count) const;
};

}  // namespace tare::inline rendering
