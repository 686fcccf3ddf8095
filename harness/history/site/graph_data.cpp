#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/history/history_report.hpp"
#include "harness/history/site/page_parts.hpp"
#include "harness/system/files.hpp"
#include "profiler/render/html.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

std::string script_text(std::string_view text) { return script_string(text, 300); }

std::string figure(double value) {
    return std::isfinite(value) ? fmt::format("{:.4g}", value) : "0";
}

const char* measure_of(const Series& series) {
    if (series.metric.paired == nullptr) {
        return series.metric.name.c_str();
    }
    return series.is_over_floor                       ? "Overhead, in floors"
           : series.metric.kind == Metric::Kind::tail ? "p99, over the baseline's or the floor"
                                                      : "Time, over the baseline's or the floor";
}

}  // namespace

GraphData::GraphData(const Review& review)
    : review_{review}, findings_(review.history.series.size()) {
    for (const Cause& cause : review.causes) {
        for (const Finding& finding : cause.findings) {
            if (finding.series != nullptr) {
                findings_[static_cast<std::size_t>(finding.series - review.history.series.data())]
                    .push_back(&finding);
            }
        }
    }
    edition_ = digest_of(members_of_index());
}

const std::vector<const Finding*>& GraphData::findings_of(const Series& series) const {
    return findings_[static_cast<std::size_t>(&series - review_.history.series.data())];
}

std::string GraphData::index() const {
    return fmt::format(R"({{"edition":"{}",{}}})", edition_, members_of_index());
}

std::string GraphData::members_of_index() const {
    const History& history = review_.history;
    std::vector<std::string> spells;
    std::vector<std::set<std::size_t>> changed_on(history.series.size());
    for (const Cause& cause : review_.causes) {
        for (const Finding& finding : cause.findings) {
            if (finding.series != nullptr) {
                changed_on[static_cast<std::size_t>(finding.series - history.series.data())].insert(
                    cause.nights.first);
            } else {
                spells.push_back(fmt::format("[{},{},{}]", finding.machine, cause.nights.first,
                                             cause.nights.last));
            }
        }
    }
    const auto night_text = [](const Night& night) {
        return fmt::format(R"(["{}",{}])", format_day(night.date),
                           script_text(night.commit.empty() ? "" : short_commit(night)));
    };
    const auto series_text = [&](const Series& series) {
        const std::vector<const Finding*>& own = findings_of(series);
        const bool is_open = !own.empty() && own.front()->standing == Standing::open;
        // Open regressions come first and retired series last; within each, times come first.
        const int rank = (is_open             ? 0
                          : series.is_retired ? 20
                                              : 10) +
                         static_cast<int>(series.metric.kind);
        return fmt::format(
            R"(["{}",{},{},{},[{}]])", file_of(series), script_text(title_of(series)),
            script_text(measure_of(series) + std::string{series.is_retired ? "; retired" : ""}),
            rank,
            fmt::join(changed_on[static_cast<std::size_t>(&series - history.series.data())], ","));
    };
    return fmt::format(R"("nights":{},"machines":{},"spells":[{}],"series":{})",
                       script_list(history.nights, night_text),
                       script_list(history.machines, script_text), fmt::join(spells, ","),
                       script_list(history.series, series_text));
}

std::string GraphData::values_of(const Series& series) const {
    const bool is_ratio = series.metric.paired != nullptr;
    const Unit plain = unit_for(series.metric.name, series.lines.front().samples.back().plain);
    const Unit drawn = is_ratio ? Unit{1, "×"} : plain;
    const auto line_text = [&](const Line& line) {
        const auto column = [&](auto value_of) {
            return script_list(line.samples,
                               [&](const NightValue& sample) { return figure(value_of(sample)); });
        };
        std::size_t night = 0;
        return fmt::format(
            R"({{"machine":{},"steps":{},"values":{},"lows":{},"highs":{},"plains":{}}})",
            line.machine,
            script_list(line.samples,
                        [&](const NightValue& sample) {
                            return fmt::to_string(sample.night -
                                                  std::exchange(night, sample.night));
                        }),
            column([&](const NightValue& it) { return it.value.value / drawn.size; }),
            column([&](const NightValue& it) {
                return std::fmin(it.value.low, it.value.value) / drawn.size;
            }),
            column([&](const NightValue& it) {
                return std::fmax(it.value.high, it.value.value) / drawn.size;
            }),
            is_ratio ? column([&](const NightValue& it) { return it.plain / plain.size; }) : "[]");
    };
    const auto mark_text = [](const Finding* finding) {
        return fmt::format(R"({{"machine":{},"night":{},"standing":"{}","label":"{}"}})",
                           finding->machine, finding->nights.first, name_of(finding->standing),
                           finding->standing == Standing::unstable
                               ? "unstable"
                               : (finding->rise > 0 ? "▲ " : "▼ ") + change_of(*finding));
    };
    return fmt::format(
        R"({{"file":"{}","unit":"{}","plainUnit":"{}","knee":{},"lines":{},"marks":{}}})",
        file_of(series), drawn.suffix, plain.suffix, figure(series.metric.knee / drawn.size),
        script_list(series.lines, line_text), script_list(findings_of(series), mark_text));
}

std::string file_of(const Series& series) { return digest_of(series.name); }

}  // namespace tare::harness
