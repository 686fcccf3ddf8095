#include "harness/report/series_graph.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include <fmt/format.h>

#include "harness/report/history_report.hpp"
#include "harness/report/quantity.hpp"
#include "harness/report/svg.hpp"

namespace tare::harness {
namespace {

/// Neighbouring samples, drawn as their middle one.
struct Dot {
    const NightValue* middle;
    std::size_t first;
    std::size_t last;

    [[nodiscard]] double place() const { return static_cast<double>(first + last) / 2; }
};

Dot dot_of(std::span<const NightValue> samples) {
    std::vector<const NightValue*> sorted(samples.size());
    std::ranges::transform(samples, sorted.begin(),
                           [](const NightValue& sample) { return &sample; });
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, middle, {},
                             [](const NightValue* sample) { return sample->value.value; });
    return {*middle, samples.front().night, samples.back().night};
}

class Graph {
public:
    Graph(const History& history, const Series& series, const std::vector<const Finding*>& findings,
          const GraphOptions& options)
        : history_{history},
          series_{series},
          findings_{findings},
          options_{options},
          width_{options.stands_alone ? 900 : 400},
          x_{0, static_cast<double>(history.nights.size() - 1), 62, width_ - 12.0},
          y_{0, 0, options.stands_alone ? 330.0 : 150.0, options.stands_alone ? 74.0 : 22.0} {
        for (const Line& line : series.lines) {
            dots_.push_back(dots_of(line));
        }
        fit_values();
    }

    std::string draw() && {
        draw_axes();
        for (std::size_t index = 0; index < dots_.size(); ++index) {
            draw_line(dots_[index], series_.lines[index].machine);
        }
        draw_hover();
        draw_marks();
        double bottom = y_.from + 22;
        if (options_.stands_alone) {
            body_ +=
                svg_text(12, 40, "start",
                         escape_markup(measure_of(series_)) + ". The band is the 95% interval.");
            for (const Line& line : series_.lines) {
                body_ += fmt::format(R"(<path class="line {}" d="M{} {}h32"/>)",
                                     line_class(line.machine), x_.from, bottom + 12);
                body_ += svg_text(x_.from + 40, bottom += 16, "start",
                                  escape_markup(history_.machines[line.machine], 110));
            }
            bottom += 10;
        }
        return svg_element(width_, static_cast<int>(bottom), title_of(series_), body_,
                           options_.stands_alone);
    }

private:
    [[nodiscard]] std::vector<Dot> dots_of(const Line& line) const {
        std::set<std::size_t> breaks;
        for (const Finding* finding : findings_) {
            breaks.insert(finding->first);
        }
        std::size_t samples = 0;
        for (const Line& each : series_.lines) {
            samples += each.samples.size();
        }
        const std::size_t most = (samples - 1) / options_.most_points + 1;
        std::vector<Dot> dots;
        for (std::span<const NightValue> rest = line.samples; !rest.empty();) {
            const auto next_break = breaks.upper_bound(rest.front().night);
            std::size_t count = 1;
            while (count < std::min(most, rest.size()) &&
                   (next_break == breaks.end() || rest[count].night < *next_break)) {
                ++count;
            }
            dots.push_back(dot_of(rest.first(count)));
            rest = rest.subspan(count);
        }
        return dots;
    }

    /// A wild night is drawn at the edge, rather than flatten all the others.
    void fit_values() {
        std::vector<double> values;
        std::vector<double> reaches;
        for (const std::vector<Dot>& line : dots_) {
            for (const Dot& dot : line) {
                values.push_back(dot.middle->value.value);
                reaches.push_back(std::fmax(0, dot.middle->value.value - dot.middle->value.low));
            }
        }
        std::ranges::sort(values);
        const std::size_t wild = values.size() / 30;
        y_.low = values[wild];
        y_.high = values[values.size() - 1 - wild];
        for (const Finding* finding : findings_) {
            y_.low = std::min({y_.low, finding->before, finding->after});
            y_.high = std::max({y_.high, finding->before, finding->after});
        }
        // A steady series should look steady, and not have its noise blown up to fill the graph.
        const double room = std::max({0.15 * (y_.high - y_.low),
                                      0.05 * std::max(std::abs(y_.high), series_.metric.knee),
                                      1.2 * median(reaches)});
        y_.low = std::max(y_.low - room, std::min(0.0, y_.low));
        y_.high += room;
        unit_ = series_.metric.paired != nullptr ? Unit{1, "×"}
                                                 : unit_for(series_.metric.name, y_.high);
    }

    void draw_axes() {
        std::string grid;
        for (const double tick : y_.ticks(options_.stands_alone ? 6 : 3)) {
            grid += fmt::format("M{} {:.0f}H{}", x_.from, y_(tick), x_.to);
            body_ += svg_text(x_.from - 6, y_(tick) + 4, "end",
                              fmt::format("{:.4g}{}", tick / unit_.size, unit_.suffix));
        }
        body_ += fmt::format(R"(<path class="grid" d="{}"/>)", grid);
        body_ += svg_text(x_.from, y_.from + 16, "start", format_day(history_.nights.front().date));
        body_ += svg_text(x_.to, y_.from + 16, "end", format_day(history_.nights.back().date));
    }

    void draw_line(const std::vector<Dot>& dots, std::size_t machine) {
        const auto at = [&](const Dot& dot, double value) {
            return fmt::format("{:.0f} {:.0f} ", x_(dot.place()), y_(value));
        };
        std::string line;
        std::string band;
        for (const Dot& dot : dots) {
            line += at(dot, dot.middle->value.value);
            band += at(dot, dot.middle->value.high);
        }
        std::for_each(dots.rbegin(), dots.rend(),
                      [&](const Dot& dot) { band += at(dot, dot.middle->value.low); });
        body_ += fmt::format(
            R"(<g class="{}"><path class="band" d="M{}z"/><path class="line" d="M{}{}"/></g>)",
            line_class(machine), band, line, dots.size() == 1 ? "m-3 0h6" : "");
    }

    /// An unseen stripe for each dot, which names it while the pointer is there.
    void draw_hover() {
        std::map<double, std::string> texts;
        for (std::size_t index = 0; index < dots_.size(); ++index) {
            for (const Dot& dot : dots_[index]) {
                std::string& text = texts[dot.place()];
                text += text.empty() ? "" : "\n";
                text += describe(dot, series_.lines[index].machine);
            }
        }
        body_ +=
            fmt::format(R"(<g class="hover" stroke-width="{:.1f}">)",
                        std::min(24.0, (x_.to - x_.from) / static_cast<double>(texts.size()) + 1));
        for (const auto& [place, text] : texts) {
            body_ += fmt::format(R"(<path d="M{:.0f} {}V{}"><title>{}</title></path>)", x_(place),
                                 y_.to, y_.from, text);
        }
        body_ += "</g>";
    }

    [[nodiscard]] std::string describe(const Dot& dot, std::size_t machine) const {
        const NightValue& sample = *dot.middle;
        const Night& night = history_.nights[sample.night];
        std::string text = fmt::format("{}: {:.4g}{}", short_commit(night),
                                       sample.value.value / unit_.size, unit_.suffix);
        if (series_.metric.paired != nullptr) {
            text += ", " + unit_for(series_.metric.name, sample.plain).format(sample.plain);
        }
        if (options_.stands_alone) {
            text += ", " + format_day(night.date);
            text += dots_.size() > 1 ? ", " + escape_markup(history_.machines[machine], 60) : "";
        }
        return text + (dot.last > dot.first && options_.stands_alone
                           ? fmt::format(" (the middle of {} nights)", dot.last - dot.first + 1)
                           : "");
    }

    /// The most pressing get a label first, and one that would overlap those goes without.
    void draw_marks() {
        constexpr double label_width = 64;
        std::vector<double> labelled;
        for (const Finding* finding : findings_) {
            const double x = x_(static_cast<double>(finding->first));
            const double middle = std::min(x, width_ - label_width / 2);
            std::string mark = fmt::format(
                R"(<g class="mark {}"><title>{} {}, {}: first in {}, last good {}</title><path d="M{:.0f} {}V{}"/>)",
                name_of(finding->standing), format_change(finding->change), finding->kind(),
                name_of(finding->standing), short_commit(history_.nights[finding->first]),
                short_commit(history_.nights[finding->last_good]), x, y_.to - 4, y_.from);
            if (std::ranges::none_of(labelled, [&](double other) {
                    return std::abs(other - middle) < label_width;
                })) {
                labelled.push_back(middle);
                mark +=
                    svg_text(middle, y_.to - 8, "middle",
                             (finding->change > 0 ? "▲ " : "▼ ") + format_change(finding->change));
            }
            body_ += linked(history_, *finding, options_.repository, mark + "</g>");
        }
    }

    const History& history_;
    const Series& series_;
    const std::vector<const Finding*>& findings_;
    const GraphOptions& options_;
    int width_;
    Axis x_;
    Axis y_;
    Unit unit_;
    std::vector<std::vector<Dot>> dots_;
    std::string body_;
};

}  // namespace

std::string series_graph(const History& history, const Series& series,
                         const std::vector<const Finding*>& findings, const GraphOptions& options) {
    return Graph{history, series, findings, options}.draw();
}

std::string measure_of(const Series& series) {
    if (series.metric.paired == nullptr) {
        return series.metric.name;
    }
    return fmt::format(
        "Profiled {} over {}", series.metric.kind == Metric::Kind::tail ? "p99" : "time",
        series.name.find("/empty/") != std::string::npos || series.name.starts_with("export/") ||
                series.name.starts_with("growth/")
            ? "the floor"
            : "the baseline's");
}

std::string linked(const History& history, const Finding& finding, const std::string& repository,
                   const std::string& markup) {
    const auto commit = [&](std::size_t night) {
        const std::string& whole = history.nights[night].commit;
        return whole.substr(0, whole.rfind("-dirty"));
    };
    if (repository.empty() || commit(finding.last_good).empty() || commit(finding.last).empty()) {
        return markup;
    }
    return fmt::format(R"(<a href="{}/compare/{}...{}">{}</a>)", escape_markup(repository),
                       commit(finding.last_good), commit(finding.last), markup);
}

}  // namespace tare::harness
