#include <fmt/format.h>

#include "harness/judge/change_fields.hpp"
#include "harness/judge/reports.hpp"
#include "harness/judge/ties.hpp"

namespace tare::harness {
namespace {

using Ranked = const RankedRow&;

Cell shown_rank(Ranked ranked) {
    return ranked.rank > 0 ? Cell{std::int64_t{ranked.rank}} : Cell{};
}

Cell shown_difference(Ranked ranked) {
    if (!ranked.difference_ns || ranked.is_reference()) {
        return {};
    }
    const Estimate& difference = *ranked.difference_ns;
    return fmt::format("{}{} ±{}", difference.value > 0 ? "+" : "",
                       format_figure(difference.value, 1),
                       format_figure(difference.half_width(), 1));
}

/// A share of a reference that costs next to nothing would mean nothing.
Cell shown_share(Ranked ranked) {
    if (!ranked.change || ranked.is_against_nothing || ranked.is_reference()) {
        return {};
    }
    return format_change(ranked.change->share.value);
}

Fields<RankedRow> ranking_fields() {
    const std::string over = "over the reference";
    Fields<RankedRow> fields{
        {"name",
         [](Ranked ranked) { return short_name(ranked.marked.row->name); },
         {"variant", "", 0, true},
         [](Ranked ranked) { return ranked.marked.row->variant; }},
        {"against", [](Ranked ranked) { return ranked.reference; }},
        {"verdict",
         [](Ranked ranked) { return name_of(ranked.verdict); },
         {"verdict"},
         [](Ranked ranked) {
             return ranked.is_reference() ? "reference" : name_of(ranked.verdict);
         }},
        {"rank", shown_rank, {"rank"}},
        {"tied",
         [](Ranked ranked) { return ranked.is_tied; },
         {"tie"},
         [](Ranked ranked) { return ranked.marked.ties; }},
        {counter::overhead_ns,
         [](Ranked ranked) { return ranked.marked.row->overhead.value; },
         {"added ns"}},
        {"", [](Ranked ranked) { return ranked.marked.row->overhead.half_width(); }, {"±"}},
        {"", [](Ranked ranked) { return ranked.floor_ratio.value; }, {"×floor"}},
        {"", [](Ranked ranked) { return ranked.floor_ratio.half_width(); }, {"±"}},
        {"",
         [](Ranked ranked) { return (*ranked.marked.row)[counter::bytes_per_range]; },
         {"bytes", "", 1}},
        {"", shown_difference, {.heading = "ns", .group = over, .goes_right = true}},
        {"", shown_share, {.heading = "change", .group = over, .goes_right = true}, {}, true},
        {"note", [](Ranked ranked) { return ranked.note; }, {"note", "", 0, true}, {}, true}};
    add_change_keys(fields);
    return fields;
}

}  // namespace

Table ranking_table(const Ranking& ranking) {
    return table_for_people(
        fmt::format("{} on {}, against {}", ranking.family, ranking.scenario, ranking.reference),
        ranking_fields(), pointers_to(ranking.rows));
}

Report make_report(const std::vector<Ranking>& rankings, double threshold) {
    Report report;
    for (const Ranking& ranking : rankings) {
        report.tables.push_back(ranking_table(ranking));
    }
    report.notes = {ties_legend, verdict_legend(threshold)};
    return report;
}

Table make_records(const std::vector<Ranking>& rankings) {
    std::vector<const RankedRow*> rows;
    for (const Ranking& ranking : rankings) {
        std::ranges::copy(pointers_to(ranking.rows), std::back_inserter(rows));
    }
    return table_for_programs(ranking_fields(), rows);
}

}  // namespace tare::harness
