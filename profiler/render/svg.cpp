#include "profiler/render/svg.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "profiler/render/table.hpp"

namespace tare::inline rendering {

// The hues are Okabe and Ito's, which stay apart in the common kinds of colour blindness.
const std::string_view chart_style = R"css(
:root{color-scheme:light dark;--paper:#fff;--ink:#1f2328;--faint:#59636e;--rule:#d8dee4;--alarm:#b34700;
--c0:#0072b2;--c1:#c98a00;--c2:#009e73;--c3:#b8609a;--c4:#d55e00;--c5:#555}
@media(prefers-color-scheme:dark){:root{--paper:#0d1117;--ink:#e6edf3;--faint:#9aa4af;--rule:#30363d;--alarm:#ffa657;
--c0:#56b4e9;--c1:#f0c442;--c2:#2fc79c;--c3:#dd99c4;--c4:#ff8a3d;--c5:#bbb}}
svg{font:12px system-ui,sans-serif}
text{fill:var(--faint)}
.middle{text-anchor:middle}.end{text-anchor:end}
text.ink{fill:var(--ink)}text.title{fill:var(--ink);font-size:14px;font-weight:600}
.paper{fill:var(--paper)}.grid{stroke:var(--rule);fill:none}.whisker{stroke:var(--ink);fill:none}
.l0{--c:var(--c0)}.l1{--c:var(--c1)}.l2{--c:var(--c2)}.l3{--c:var(--c3)}.l4{--c:var(--c4)}.l5{--c:var(--c5)}
.d1{--dash:6 3}.d2{--dash:1 4}.d3{--dash:9 3 1 3}.d4{--dash:3 3}
.line{stroke:var(--c);stroke-dasharray:var(--dash);stroke-width:1.7;stroke-linecap:round;stroke-linejoin:round;fill:none}
.bar{fill:var(--c)}.tied{opacity:.4}
)css";

std::string escape_markup(std::string_view text) {
    std::string out;
    for (const char character : printable(text)) {
        const bool is_special =
            std::string_view{"&<>\"'"}.find(character) != std::string_view::npos;
        out += is_special ? fmt::format("&#{};", int{character}) : std::string(1, character);
        if (out.ends_with("\uFFFE") || out.ends_with("\uFFFF")) {  // XML forbids these two.
            out.replace(out.size() - 3, 3, "\uFFFD");
        }
    }
    return out;
}

std::string escape_markup(std::string_view text, std::size_t most) {
    return escape_markup(shortened(printable(text), most));
}

std::string line_class(std::size_t index) { return fmt::format("l{} d{}", index % 6, index % 5); }

std::string svg_element(int width, int height, std::string_view title, std::string_view body) {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" aria-label="{2}">)"
        "\n<style>{3}</style>\n<rect class=\"paper\" width=\"{0}\" "
        "height=\"{1}\"/>{4}\n{5}\n</svg>\n",
        width, height, escape_markup(title), chart_style,
        svg_text(12, 22, "start", escape_markup(title, 90), "title"), body);
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view markup,
                     std::string_view more_classes) {
    return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" class="{}{}{}">{}</text>)", x, y, anchor,
                       more_classes.empty() ? "" : " ", more_classes, markup);
}

double Axis::operator()(double value) const {
    const double share = (value - low) / (high - low);
    return from + (std::isnan(share) ? 0.5 : std::clamp(share, 0.0, 1.0)) * (to - from);
}

std::vector<double> Axis::ticks(int count) const {
    const double rough = (high - low) / count;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * std::ranges::min({1.0, 2.0, 5.0, 10.0}, {}, [&](double digit) {
                            return std::abs(std::log(digit * power / rough));
                        });
    std::vector<double> values;
    for (int index = 0; index <= 2 * count; ++index) {
        if (const double value = (std::ceil(low / step) + index) * step; value <= high) {
            values.push_back(value + 0.0);
        }
    }
    return values;
}

}  // namespace tare::inline rendering
