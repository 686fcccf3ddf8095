#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/family_tables.hpp"
#include "profiler/render/format.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

/// A scenario's cells, in the order of the family's variants.
struct ScenarioCells {
    const Group* group;
    std::vector<std::string> cells;
    std::size_t width;
};

/// The whole part of the overhead, its fraction, the half-width and the marks.
using Parts = std::array<std::string, 4>;

Parts parts_of(const MarkedRow* marked, int most_decimals) {
    if (marked == nullptr || !marked->row->is_measured()) {
        return {marked != nullptr && marked->row->status == Status::failed ? "FAILED" : "-"};
    }
    const Estimate& overhead = marked->row->overhead;
    const std::string value = format_figure(overhead.value, most_decimals);
    const std::size_t point = std::min(value.find('.'), value.size());
    const int own_decimals = static_cast<int>(value.size() - std::min(point + 1, value.size()));
    const int decimals = overhead.half_width() < 10 ? std::max(own_decimals, 1) : 0;
    return {value.substr(0, point), value.substr(point),
            fmt::format(" ±{:.{}f}", overhead.half_width(), decimals),
            marked->ties.empty() ? "" : ' ' + marked->ties};
}

ScenarioCells cells_of(const FamilyTables& family, const Group& group) {
    const bool is_fine = std::ranges::any_of(group.rows, [](const MarkedRow& marked) {
        return marked.row->overhead.half_width() < 0.5;
    });
    std::map<std::string_view, const MarkedRow*> by_variant;
    for (const MarkedRow& marked : group.rows) {
        by_variant.emplace(marked.row->variant, &marked);
    }
    std::vector<Parts> rows;
    std::array<std::size_t, 4> widths{};
    for (const std::string& variant : family.variants) {
        const Parts& parts = rows.emplace_back(parts_of(by_variant[variant], is_fine ? 2 : 1));
        for (std::size_t part = 0; part < parts.size(); ++part) {
            widths.at(part) = std::max(widths.at(part), width_of(parts.at(part)));
        }
    }
    ScenarioCells column{&group, {}, width_of(printable(group.scenario))};
    for (const Parts& parts : rows) {
        column.cells.push_back(fmt::format("{:>{}}{:<{}}{:<{}}{:<{}}", parts[0], widths[0],
                                           parts[1], widths[1], parts[2], widths[2], parts[3],
                                           widths[3]));
        column.width = std::max(column.width, width_of(column.cells.back()));
    }
    return column;
}

/// Says where a variant's figures are from sustained runs, if they are anywhere.
void note_bursts(const std::string& variant, bool is_baseline,
                 std::span<const ScenarioCells> scenarios, std::vector<std::string>& sentences) {
    std::vector<std::string> parts;
    for (const ScenarioCells& scenario : scenarios) {
        if (const MarkedRow* const marked = scenario.group->find(variant)) {
            const double burst_ns =
                (*marked->row)[is_baseline ? counter::baseline_burst_ns : counter::burst_ns];
            if (burst_ns > 0) {
                parts.push_back(
                    fmt::format("{} on {}", format_duration(burst_ns), scenario.group->scenario));
            }
        }
    }
    if (!parts.empty()) {
        sentences.push_back(fmt::format(
            "The cost of {} comes in bursts, so its {} the mean of sustained runs. Short samples "
            "miss {}.",
            variant, is_baseline ? "time for an iteration is" : "figure is",
            fmt::join(parts, ", ")));
    }
}

Table table_of(const FamilyTables& family, std::span<const ScenarioCells> scenarios) {
    Table table{fmt::format("{}: ns added per {}, with the 95% interval and tie marks", family.name,
                            family.unit),
                {{"variant"}}};
    for (const ScenarioCells& scenario : scenarios) {
        table.columns.push_back({scenario.group->scenario});
    }
    for (std::size_t index = 0; index < family.variants.size(); ++index) {
        const std::string& variant = family.variants[index];
        TableRow line{{variant}, "", variant == family.baseline || variant == control_variant};
        const Row* troubled = nullptr;
        bool has_figure = false;
        for (const ScenarioCells& scenario : scenarios) {
            line.cells.emplace_back(scenario.cells[index]);
            if (const MarkedRow* const marked = scenario.group->find(variant)) {
                has_figure = has_figure || marked->row->is_measured();
                troubled = marked->row->is_measured() ? troubled : marked->row;
            }
        }
        if (has_figure) {
            table.rows.push_back(std::move(line));
        } else if (troubled != nullptr) {
            table.rows.push_back({{variant}, remark_on(*troubled)});
        }
        if (has_figure && troubled != nullptr) {
            table.sentences.push_back(short_name(troubled->name) + ' ' + remark_on(*troubled));
        }
        note_bursts(variant, variant == family.baseline, scenarios, table.sentences);
    }
    return table;
}

}  // namespace

std::vector<Table> overhead_tables(const FamilyTables& family) {
    constexpr std::size_t gap = 2;
    std::vector<ScenarioCells> scenarios;
    scenarios.reserve(family.groups.size());
    for (const Group& group : family.groups) {
        scenarios.push_back(cells_of(family, group));
    }
    std::size_t names_width = width_of("variant");
    for (const std::string& variant : family.variants) {
        names_width = std::max(names_width, width_of(printable(variant)));
    }
    std::vector<Table> tables;
    for (std::size_t first = 0, end = 0; first < scenarios.size(); first = end) {
        std::size_t width = names_width + gap + scenarios[end++].width;
        while (end < scenarios.size() && width + gap + scenarios[end].width <= text_width) {
            width += gap + scenarios[end++].width;
        }
        tables.push_back(table_of(family, std::span{scenarios}.subspan(first, end - first)));
    }
    return tables;
}

}  // namespace tare::harness
