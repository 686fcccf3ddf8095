#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "harness/report/run_report.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/render/svg.hpp"

namespace tare::harness {
namespace {

constexpr int chart_width = 720;

constexpr std::array<std::pair<const char*, Counter>, 4> percentiles{{{"p50", counter::p50_ns},
                                                                      {"p99", counter::p99_ns},
                                                                      {"p99.9", counter::p999_ns},
                                                                      {"max", counter::max_ns}}};

std::vector<const MarkedRow*> rows_with(const Group& group, const Counter& wanted) {
    std::vector<const MarkedRow*> rows;
    for (const MarkedRow& marked : group.rows) {
        if (std::isfinite((*marked.row)[wanted])) {
            rows.push_back(&marked);
        }
    }
    return rows;
}

}  // namespace

std::string overhead_chart(const Run& run, const Group& group) {
    constexpr double top = 52;
    constexpr double pitch = 24;
    const std::vector<const MarkedRow*> rows = rows_with(group, counter::overhead_ns);
    if (rows.empty()) {
        return {};
    }
    Axis x{0, 1, 150, chart_width - 110};
    for (const MarkedRow* marked : rows) {
        x.low = std::fmin(x.low, marked->row->overhead.low);
        x.high = std::fmax(x.high, marked->row->overhead.high);
    }
    const double bottom = top + pitch * static_cast<double>(rows.size());
    std::string body =
        svg_text(12, 40, "start", "Whiskers are 95% intervals. A pale bar ties with the baseline.");
    for (const double tick : x.ticks(6)) {
        body += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", x(tick), top, bottom) +
                svg_text(x(tick), bottom + 16, "middle", fmt::format("{:g}", tick));
    }
    double y = top + pitch / 2;
    for (const MarkedRow* marked : rows) {
        const Row& row = *marked->row;
        const double value = row.overhead.value;
        const double high = x(row.overhead.high);
        body += '\n' + svg_text(x.from - 8, y + 4, "end", escape_markup(row.variant, 20), "ink");
        body +=
            fmt::format(R"(<path class="bar l0{}" d="M{:.1f} {}H{:.1f}v16H{:.1f}z"/>)",
                        marked->ties_with_baseline() ? " tied" : "", x(0), y - 8, x(value), x(0));
        body += fmt::format(R"(<path class="whisker" d="M{:.1f} {}v8m0 -4H{:.1f}m0 -4v8"/>)",
                            x(row.overhead.low), y - 4, high);
        body +=
            svg_text(std::max(high, x(0)) + 6, y + 4, "start", format_figure(value) + " ns", "ink");
        y += pitch;
    }
    return svg_element(chart_width, static_cast<int>(bottom) + 28,
                       fmt::format("{} on {}: ns added per {}", group.family, group.scenario,
                                   run.fact(context_key::unit_of + group.family, units::range)),
                       body);
}

std::string latency_chart(const Group& group) {
    constexpr double label_pitch = 16;
    const std::vector<const MarkedRow*> rows = rows_with(group, counter::p50_ns);
    if (std::ranges::none_of(
            rows, [](const MarkedRow* marked) { return (*marked->row)[counter::p50_ns] > 0; })) {
        return {};
    }
    const double bottom = std::max(340.0, 60 + label_pitch * static_cast<double>(rows.size()));
    const Axis x{0, percentiles.size() - 1, 70, chart_width - 190};
    Axis y{12, 0, bottom, 52};
    for (const MarkedRow* marked : rows) {
        y.low = std::fmin(y.low,
                          std::floor(std::log10(std::max((*marked->row)[counter::p50_ns], 1.0))));
        y.high = std::fmax(y.high,
                           std::min(12.0, std::ceil(std::log10((*marked->row)[counter::max_ns]))));
    }
    std::string body =
        svg_text(12, 40, "start", "The scale is logarithmic. The key is in order of p50.");
    for (auto power = static_cast<int>(y.low); power <= y.high; ++power) {
        const double time = std::pow(10, power);
        const Unit unit = unit_for("real_time", time);
        body += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.from, y(power), x.to) +
                svg_text(x.from - 8, y(power) + 4, "end",
                         fmt::format("{:g}{}", time / unit.size, unit.suffix));
    }
    for (std::size_t index = 0; index < percentiles.size(); ++index) {
        body += svg_text(x(static_cast<double>(index)), bottom + 18, "middle",
                         percentiles.at(index).first);
    }
    std::vector<const MarkedRow*> slowest_first = rows;
    std::ranges::stable_sort(slowest_first, std::greater{}, [](const MarkedRow* marked) {
        return (*marked->row)[counter::p50_ns];
    });
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Row& row = *slowest_first[index]->row;
        std::string path;
        for (std::size_t at = 0; at < percentiles.size(); ++at) {
            if (const double time = row[percentiles.at(at).second]; time > 0) {
                path += fmt::format("{}{:.0f} {:.1f}", path.empty() ? 'M' : 'L',
                                    x(static_cast<double>(at)), y(std::log10(time)));
            }
        }
        const double key = y.to + 6 + label_pitch * static_cast<double>(index);
        body += fmt::format("\n<path class=\"line {}\" d=\"{}M{} {}h32\"><title>{}</title></path>",
                            line_class(index), path, x.to + 16, key, escape_markup(row.variant));
        body += svg_text(x.to + 54, key + 4, "start", escape_markup(row.variant, 20), "ink");
    }
    return svg_element(
        chart_width, static_cast<int>(bottom) + 30,
        fmt::format("{} on {}: one iteration, by percentile", group.family, group.scenario), body);
}

std::string accuracy_chart(const Group& group) {
    constexpr double label_pitch = 20;
    std::vector<const MarkedRow*> rows = rows_with(group, counter::misattributed_pct);
    std::erase_if(rows,
                  [](const MarkedRow* marked) { return marked->row->variant == wrong_variant; });
    if (rows.empty()) {
        return {};
    }
    const auto error_of = [](const MarkedRow* marked) {
        return (*marked->row)[counter::misattributed_pct];
    };
    const auto power_of = [](double cost_ns) {
        return std::min(12.0, std::log10(std::fmax(cost_ns, 1)));
    };
    std::ranges::stable_sort(rows, std::greater{}, error_of);
    const double bottom = std::max(320.0, 64 + label_pitch * static_cast<double>(rows.size()));
    Axis x{0, 1, 60, chart_width - 250};
    const Axis y{0, std::fmax(1, 1.1 * error_of(rows.front())), bottom, 56};
    for (const MarkedRow* marked : rows) {
        x.high = std::fmax(x.high, std::ceil(power_of(marked->row->overhead.value)));
    }
    std::string body =
        svg_text(
            12, 40, "start",
            "Lower left is better. Whiskers are the 95% intervals of the cost and of the truth.") +
        svg_text((x.from + x.to) / 2, bottom + 36, "middle", "ns added per range (logarithmic)");
    for (int power = 0; power <= x.high; ++power) {
        body += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", x(power), y.to, bottom) +
                svg_text(x(power), bottom + 16, "middle",
                         power == 0 ? "≤1" : fmt::format("{:g}", std::pow(10, power)));
    }
    for (const double tick : y.ticks(5)) {
        body += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.from, y(tick), x.to) +
                svg_text(x.from - 8, y(tick) + 4, "end", fmt::format("{:g}%", tick));
    }
    // Each label is level with its point, unless the labels around it need the room.
    double label_y = y.to - label_pitch;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Row& row = *rows[index]->row;
        const double error = error_of(rows[index]);
        const double doubt = row[counter::truth_error_pct];
        const double at_x = x(power_of(row.overhead.value));
        label_y = std::min(std::max(y(error), label_y + label_pitch),
                           bottom - label_pitch * static_cast<double>(rows.size() - 1 - index));
        body += fmt::format(
            "\n<g class=\"l{}\"><path class=\"line d2 tied\" d=\"M{:.1f} {:.1f}L{} {:.1f}\"/>"
            R"(<path class="line" d="M{:.1f} {:.1f}H{:.1f}M{:.1f} {:.1f}V{:.1f}"/>)"
            R"(<circle class="bar" cx="{:.1f}" cy="{:.1f}" r="4.5"/><circle class="bar" cx="{}" cy="{:.1f}" r="3"/></g>)",
            index % 6, at_x, y(error), x.to + 20, label_y, x(power_of(row.overhead.low)), y(error),
            x(power_of(row.overhead.high)), at_x, y(error - doubt), y(error + doubt), at_x,
            y(error), x.to + 20, label_y);
        body += svg_text(x.to + 28, label_y + 4, "start",
                         fmt::format("{}: {:.1f}%, {} ns", escape_markup(row.variant, 20), error,
                                     format_figure(row.overhead.value, 1)),
                         "ink");
    }
    return svg_element(chart_width, static_cast<int>(bottom) + 48,
                       fmt::format("{} on {}: self time that is misattributed, against cost",
                                   group.family, group.scenario),
                       body);
}

}  // namespace tare::harness
