#include "harness/report/ranking_report.hpp"

#include <fmt/format.h>

#include "harness/report/change_cells.hpp"

namespace tare::harness {
namespace {

std::string verdict_of(const RankedRow& ranked) {
    if (ranked.row.status != Status::measured) {
        return name_of(ranked.row.status == Status::failed ? Verdict::failed
                                                           : Verdict::not_comparable);
    }
    return name_of(ranked.change ? ranked.change->verdict : Verdict::same);
}

}  // namespace

Table ranking_table(const Ranking& ranking) {
    Table table{
        fmt::format("{} on {}, against {}", ranking.family, ranking.scenario, ranking.reference),
        {{"rank"},
         {"variant", "", 0, true},
         {"verdict"},
         {"added ns"},
         {"×floor"},
         {"bytes", "", 1}}};
    add_change_columns(table);
    for (const RankedRow& ranked : ranking.rows) {
        const Row& row = ranked.row;
        if (row.status != Status::measured) {
            table.rows.push_back({{Cell{}, row.variant, verdict_of(ranked)}, row.reason});
            continue;
        }
        TableRow& line = table.rows.emplace_back(
            TableRow{{fmt::format("{}{}", ranked.rank, ranked.is_tied ? " (tie)" : ""), row.variant,
                      ranked.change ? verdict_of(ranked) : "reference", row["overhead_ns"],
                      row["floor_ratio"], row["bytes_per_range"]}});
        add_change_cells(line, ranked.change);
    }
    return table;
}

Report make_report(const std::vector<Ranking>& rankings, double threshold) {
    Report report;
    for (const Ranking& ranking : rankings) {
        report.tables.push_back(ranking_table(ranking));
    }
    report.notes = {
        "Rank and change go by the profiled workload's time, over the baseline that ran in turn "
        "with it.",
        verdict_legend(threshold)};
    return report;
}

Table make_records(const std::vector<Ranking>& rankings) {
    Table table{
        "", {{"name"}, {"against"}, {"verdict"}, {"rank"}, {"tied"}, {"overhead_ns"}, {"note"}}};
    add_change_keys(table);
    for (const Ranking& ranking : rankings) {
        for (const RankedRow& ranked : ranking.rows) {
            TableRow& line = table.rows.emplace_back(
                TableRow{{ranked.row.name(), ranking.reference, verdict_of(ranked),
                          ranked.rank > 0 ? Cell{std::int64_t{ranked.rank}} : Cell{},
                          ranked.is_tied, ranked.row["overhead_ns"], ranked.row.reason}});
            const bool is_reference = ranked.rank > 0 && !ranked.change;
            add_change_values(line, is_reference ? Change{} : ranked.change);
        }
    }
    return table;
}

}  // namespace tare::harness
