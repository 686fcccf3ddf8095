#include "harness/report/history_report.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace tare::harness {
namespace {

std::string counted(std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Table findings_table(const History& history, const std::vector<Finding>& findings, bool of_open) {
    Table table{of_open ? "Open regressions" : "Other changes",
                {{.heading = "benchmark", .may_shrink = true},
                 {.heading = "change", .goes_right = true},
                 {"kind"},
                 {"first affected"},
                 {"last good"},
                 {"date"}},
                {},
                !of_open};
    if (history.machines.size() > 1) {
        table.columns.push_back({.heading = "machine", .may_shrink = true});
    }
    if (!of_open) {
        table.columns.push_back({.heading = "status", .may_shrink = true});
    }
    for (const Finding& finding : findings) {
        if ((finding.standing == Standing::open) == of_open) {
            const Night& first = history.nights[finding.first];
            std::vector<Cell> cells{title_of(*finding.series),
                                    format_change(finding.change),
                                    finding.kind(),
                                    short_commit(first),
                                    short_commit(history.nights[finding.last_good]),
                                    format_day(first.date)};
            if (history.machines.size() > 1) {
                cells.emplace_back(history.machines[finding.line->machine]);
            }
            if (!of_open) {
                cells.emplace_back(name_of(finding.standing) +
                                   (finding.reason.empty() ? "" : ": " + finding.reason));
            }
            table.rows.push_back({std::move(cells)});
        }
    }
    return table;
}

}  // namespace

std::string short_commit(const Night& night) {
    constexpr std::size_t digits = 10;
    const std::string& commit = night.commit;
    if (commit.empty()) {
        return format_day(night.date);
    }
    // Leading zeros tell nothing apart.
    const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos &&
                         !commit.starts_with("00000");
    return is_hash ? commit.substr(0, digits) : commit;
}

std::string title_of(const Series& series) {
    return series.metric.name == "real_time" ? series.name : short_name(series.name);
}

std::string verdict_of(const History& history, const std::vector<Finding>& findings) {
    const auto open = std::ranges::count(findings, Standing::open, &Finding::standing);
    if (open == 0) {
        return history.nights.size() < 6
                   ? "No open regression, but it takes six nights to find one."
                   : "No open regression.";
    }
    std::set<std::pair<const Series*, std::size_t>> distinct;  // However many machines saw each.
    std::for_each(findings.begin(), findings.begin() + open,
                  [&](const Finding& finding) { distinct.emplace(finding.series, finding.first); });
    const Finding& worst = *std::ranges::max_element(
        findings.begin(), findings.begin() + open, {}, [](const Finding& finding) {
            return std::pair{finding.series->metric.kind == Metric::Kind::time, finding.remaining};
        });
    return fmt::format("{}{} {} is {} since {}.", counted(distinct.size(), "open regression"),
                       distinct.size() > 1 ? ". The worst:" : ":", title_of(*worst.series),
                       format_change(worst.remaining), short_commit(history.nights[worst.first]));
}

std::string extent_of(const History& history) {
    const auto retired =
        static_cast<std::size_t>(std::ranges::count(history.series, true, &Series::is_retired));
    return fmt::format("{} from {} to {} ({}), on {}. {} series{}.",
                       counted(history.nights.size(), "night"),
                       format_day(history.nights.front().date),
                       format_day(history.nights.back().date), short_commit(history.nights.back()),
                       counted(history.machines.size(), "machine"), history.series.size() - retired,
                       retired > 0 ? fmt::format(", and {} retired", retired) : "");
}

Report make_report(const History& history, const std::vector<Finding>& findings) {
    Report report{{}, {}, {extent_of(history)}, history.warnings, verdict_of(history, findings)};
    for (const bool of_open : {true, false}) {
        if (Table table = findings_table(history, findings, of_open); !table.rows.empty()) {
            report.tables.push_back(std::move(table));
        }
    }
    if (!findings.empty() && findings.front().standing == Standing::open) {
        report.notes.emplace_back(
            "To live with one: tare history accept --dir DIR --commit FIRST_AFFECTED --reason TEXT "
            "[BENCHMARK]");
    }
    return report;
}

Table make_records(const History& history, const std::vector<Finding>& findings) {
    Table table{"",
                {{"name"},
                 {"metric"},
                 {"commit"},
                 {"last_good"},
                 {"date"},
                 {"change"},
                 {"remaining"},
                 {"kind"},
                 {"status"},
                 {"reason"},
                 {"machine"}}};
    for (const Finding& finding : findings) {
        const Night& first = history.nights[finding.first];
        table.rows.push_back(
            {{finding.series->name, finding.series->metric.name, first.commit,
              history.nights[finding.last_good].commit, format_date(first.date), finding.change,
              finding.remaining, finding.kind(), name_of(finding.standing), finding.reason,
              history.machines[finding.line->machine]}});
    }
    return table;
}

}  // namespace tare::harness
