#include "harness/live/cost/cost_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/marked_cells.hpp"
#include "harness/live/cost/advice.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

using Costed = const CostRow&;

Cell figure_or_blank(double figure) { return std::isnan(figure) ? Cell{} : Cell{figure}; }

/// `key` is the prefix of the keys for programs.
void add_time_fields(Fields<CostRow>& fields, const std::vector<CostRow>& rows,
                     AddedTime CostRow::* time, const std::string& key, const char* group) {
    std::vector<Estimate> percents(rows.size());
    std::ranges::transform(rows, percents.begin(), [&](Costed row) { return (row.*time).percent; });
    const auto of_percent = [time](double Estimate::* part) {
        return [time, part](Costed row) { return (row.*time).percent.*part; };
    };
    const Unit unit = unit_for("real_time", (rows.front().*time).run_ns);
    fields.insert(fields.end(),
                  {{key.empty() ? "wall_ns" : key + "ns",
                    [time](Costed row) { return (row.*time).run_ns; },
                    {std::string{unit.suffix}.substr(1), group},
                    [time, unit](Costed row) { return (row.*time).run_ns / unit.size; }},
                   {key + counter::overhead_pct.name,
                    of_percent(&Estimate::value),
                    {.heading = "added %", .group = group, .goes_right = true},
                    [cells = marked_cells(percents), first = rows.data()](Costed row) {
                        return cells[static_cast<std::size_t>(&row - first)];
                    }},
                   {key + "overhead_low_pct", of_percent(&Estimate::low)},
                   {key + "overhead_high_pct", of_percent(&Estimate::high)},
                   {key + "ties", [time](Costed row) { return (row.*time).ties; }},
                   {key + counter::overhead_ns.name,
                    [time](Costed row) { return figure_or_blank((row.*time).range_ns); },
                    {key.empty() ? "ns a range" : "", group, 1},
                    {},
                    true}});
}

Fields<CostRow> cost_fields(const std::vector<CostRow>& rows) {
    const auto in_bytes = [](double CostRow::* size) {
        return [size](Costed row) { return unit_for("_bytes", row.*size).format(row.*size); };
    };
    const auto of_score = [](double ProfileScore::* part) {
        return [part](Costed row) { return row.score ? Cell{*row.score.*part} : Cell{}; };
    };
    Fields<CostRow> fields{
        {"variant",
         [](Costed row) { return row.variant.name; },
         {.heading = "variant", .may_shrink = true}},
        {"runs", [](Costed row) { return static_cast<std::int64_t>(row.runs); }}};
    add_time_fields(fields, rows, &CostRow::wall, "", "wall time");
    add_time_fields(fields, rows, &CostRow::cpu, "cpu_", "CPU time");
    fields.insert(fields.end(), {{"jitter_pct", &CostRow::jitter_pct, {"jitter %", "", 1}},
                                 {counter::peak_bytes,
                                  &CostRow::peak_bytes,
                                  {.heading = "memory", .goes_right = true},
                                  in_bytes(&CostRow::peak_bytes)},
                                 {"written_bytes",
                                  &CostRow::written_bytes,
                                  {.heading = "written", .goes_right = true},
                                  in_bytes(&CostRow::written_bytes)},
                                 {counter::ranges, &CostRow::ranges},
                                 {"dropped_ranges", &CostRow::dropped_ranges},
                                 {counter::misattributed_pct,
                                  of_score(&ProfileScore::misattributed_pct),
                                  {.heading = "wrong %", .goes_right = true},
                                  [](Costed row) {
                                      return row.score ? fmt::format("{:.1f} ±{:.1f}",
                                                                     row.score->misattributed_pct,
                                                                     row.score->error_pct)
                                                       : "";
                                  },
                                  true},
                                 {"misattributed_error_pct", of_score(&ProfileScore::error_pct)},
                                 {"failure", &CostRow::failure}});
    return fields;
}

/// What a row's figures do not say. Empty for most.
std::string sentence_on(Costed row) {
    const std::string& name = row.variant.name;
    if (!row.failure.empty()) {
        return fmt::format("{} is not measured: the run {}.", name, row.failure);
    }
    std::vector<std::string> parts;
    if (row.dropped_ranges > 0) {
        parts.push_back(
            fmt::format("{} kept only {:.1f}% of the ranges.", name,
                        std::floor(1000 - 1000 * row.dropped_ranges / row.ranges) / 10));
    }
    if (row.score && !row.score->bent.empty()) {
        constexpr std::size_t most_width = 60;
        std::vector<std::string> shares;
        for (const BentRow& bent : row.score->bent) {
            shares.push_back(fmt::format("{} {:.1f}% for a sampled {:.1f}%",
                                         shortened(bent.name, most_width), bent.traced_pct,
                                         bent.sampled_pct));
        }
        parts.push_back(fmt::format("{} {} {}.", name,
                                    is_wrong(row) ? "is wrong here. It gives" : "gives",
                                    fmt::join(shares, "; ")));
    }
    return fmt::to_string(fmt::join(parts, " "));
}

std::string title_of(const std::string& program, const std::vector<CostRow>& rows) {
    double ranges = 0;
    for (Costed row : rows) {
        ranges = std::fmax(ranges, row.ranges);
    }
    return fmt::format("What profiling costs {}: {} runs of each{}", program, rows.front().runs,
                       ranges > 0
                           ? fmt::format(", with {} range{} in a run",
                                         unit_for("", ranges).format(ranges), ranges > 1 ? "s" : "")
                           : "");
}

}  // namespace

Report cost_report(const std::string& program, const std::vector<CostRow>& rows,
                   const std::vector<std::string>& warnings) {
    std::vector<const CostRow*> measured = pointers_to(rows);
    std::erase_if(measured, [](const CostRow* row) { return !row->failure.empty(); });
    Table table = table_for_people(title_of(program, rows), cost_fields(rows), measured);
    for (Costed row : rows) {
        if (std::string sentence = sentence_on(row); !sentence.empty()) {
            table.sentences.push_back(std::move(sentence));
        }
    }
    Report report{{}, {table}, {}, {}};
    report.notes.emplace_back(
        "±: the 95% interval. Rows that share a letter tie, and ~ ties with off. jitter: how much "
        "the runs' wall times vary.");
    if (std::ranges::any_of(rows, [](Costed row) { return row.score.has_value(); })) {
        report.notes.emplace_back(
            "wrong: the self time that a trace puts in other rows than sampling does.");
    }
    for (const std::string& warning : warnings) {
        report.notes.push_back("Warning: " + warning);
    }
    report.notes.push_back(advise(rows).sentence);
    return report;
}

Table cost_records(const std::vector<CostRow>& rows) {
    Table table = table_for_programs(cost_fields(rows), pointers_to(rows));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        NestedList list{"bent", {{"name"}, {"sampled_pct"}, {"traced_pct"}}};
        for (const BentRow& bent : rows[index].score.value_or(ProfileScore{}).bent) {
            list.records.push_back({bent.name, bent.sampled_pct, bent.traced_pct});
        }
        table.rows[index].lists.push_back(std::move(list));
    }
    return table;
}

}  // namespace tare::harness
