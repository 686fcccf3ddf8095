#include "harness/history/history_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/reports.hpp"
#include "profiler/render/fields.hpp"

namespace tare::harness {
namespace {

/// A finding, and the cause that it belongs to.
struct Listed {
    const Cause* cause;
    const Finding* finding;
};

bool is_overhead(const Finding& finding) {
    return finding.series != nullptr && finding.series->is_over_floor;
}

/// What a row says of the finding itself.
Fields<Listed> change_fields(const History& history) {
    using It = const Listed&;
    const auto commit = [&](std::size_t night) { return history.nights[night].commit; };
    return {
        {"name",
         [](It it) {
             return it.finding->series != nullptr ? it.finding->series->name : "(most series)";
         },
         {.heading = "benchmark", .may_shrink = true},
         [](It it) { return title_of(*it.finding->series); }},
        {"metric",
         [](It it) {
             return it.finding->series != nullptr ? it.finding->series->metric.name : "";
         }},
        {"commit", [=](It it) { return commit(it.finding->nights.first); }},
        {"last_good", [=](It it) { return commit(it.finding->nights.last_good); }},
        {"date", [&](It it) { return format_date(history.nights[it.finding->nights.first].date); }},
        {"change",
         [](It it) { return it.finding->change(); },
         {.heading = "change", .goes_right = true},
         [](It it) { return change_of(*it.finding); }},
        {"remaining",
         [](It it) { return it.finding->remaining(); },
         {.heading = "now", .goes_right = true},
         [](It it) { return it.finding->is_partly_undone() ? remainder_of(*it.finding) : ""; },
         true},
        {.value = [](It it) { return levels_of(*it.finding); },
         .column = {.heading = "before, after", .goes_right = true},
         .is_optional = true},
        {"kind", [](It it) { return it.finding->kind(); }, {"kind"}},
        {"status", [](It it) { return name_of(it.finding->standing); }},
        {"reason", [](It it) { return it.finding->reason; }},
        {"machine", [&](It it) { return history.machines[it.finding->machine]; }},
        {"cause", [=](It it) { return commit(it.cause->nights.first); }},
        {"base", [](It it) { return it.finding->before; }},
        {"new", [](It it) { return it.finding->after; }},
        {"overhead_change_ns",
         [](It it) {
             return is_overhead(*it.finding) ? it.finding->after - it.finding->before : no_figure;
         }},
        {"evidence", [](It it) { return it.finding->evidence; }}};
}

Table open_cause_table(const History& history, const Cause& cause) {
    std::vector<Listed> listed;
    for (const Finding* finding : cause.one_for_each_series()) {
        listed.push_back({&cause, finding});
    }
    Fields<Listed> fields = change_fields(history);
    if (cause.machines().size() > 1) {
        fields.push_back(
            {.value = [&](const Listed& it) { return history.machines[it.finding->machine]; },
             .column = {.heading = "measured on", .may_shrink = true},
             .is_optional = true});
        fields.push_back({.value =
                              [&](const Listed& it) {
                                  const std::size_t more =
                                      cause.machines_beside(*it.finding).size();
                                  return more > 0 ? fmt::format("{} more", more) : "";
                              },
                          .column = {.heading = "also on"},
                          .is_optional = true});
    }
    const Night& first = history.nights[cause.nights.first];
    Table table = table_for_people(
        fmt::format("Open since {} of {}, last good {}: {} on {}", short_commit(first),
                    format_day(first.date), short_commit(history.nights[cause.nights.last_good]),
                    counted(cause.benchmarks(), "benchmark"), names_of(history, cause.machines())),
        fields, pointers_to(listed));
    if (const Finding& largest = cause.findings.front(); !largest.evidence.empty()) {
        table.sentences.push_back(title_of(*largest.series) + ": " + largest.evidence);
    }
    return table;
}

/// A row for each cause, which shows its largest finding.
Table causes_table(const History& history, std::string title, const std::vector<Listed>& largest) {
    using It = const Listed&;
    Fields<Listed> fields = change_fields(history);
    std::erase_if(fields, [](const Field<Listed>& field) { return field.is_optional; });
    const auto add = [&](Column column, Field<Listed>::Get value) {
        fields.push_back(
            {.value = std::move(value), .column = std::move(column), .is_optional = true});
    };
    add({.heading = "with", .goes_right = true}, [](It it) {
        return it.cause->benchmarks() > 1 ? fmt::format("{} more", it.cause->benchmarks() - 1) : "";
    });
    add({"first affected"},
        [&](It it) { return short_commit(history.nights[it.cause->nights.first]); });
    add({"date"}, [&](It it) { return format_day(history.nights[it.cause->nights.first].date); });
    add({.heading = "machine", .may_shrink = true}, [&](It it) {
        return history.machines.size() > 1 ? history.machines[it.finding->machine] : "";
    });
    add({"status"}, [](It it) { return name_of(it.cause->standing); });
    return table_for_people(std::move(title), fields, pointers_to(largest));
}

}  // namespace

Report make_report(const Review& review) {
    const History& history = review.history;
    Report report{{}, {}, {}, warnings_of(review), verdict_of(review), limits_of(review)};
    std::vector<Listed> accepted;
    std::vector<Listed> others;
    for (const Cause& cause : review.causes) {
        if (cause.standing == Standing::open) {
            report.tables.push_back(open_cause_table(history, cause));
        } else if (cause.standing >= Standing::machine) {
            report.notes.push_back(sentences_on(history, cause.findings.front()));
        } else {
            (cause.standing == Standing::accepted ? accepted : others)
                .push_back({&cause, &cause.findings.front()});
        }
    }
    if (!accepted.empty()) {
        Table& table = report.tables.emplace_back(causes_table(history, "Accepted", accepted));
        for (const auto& [cause, finding] : accepted) {
            table.sentences.push_back(fmt::format("{} was accepted: {}",
                                                  short_commit(history.nights[cause->nights.first]),
                                                  finding->reason));
        }
    }
    if (!others.empty()) {
        report.tables.emplace_back(causes_table(history, "Other changes", others)).is_folded = true;
    }
    add_budget_table(report, review.budgets);
    report.notes.push_back(extent_of(history));
    if (std::ranges::any_of(history.series, &Series::is_over_floor)) {
        report.notes.emplace_back(
            "For tare's own rows, the change is in the overhead, in ns per range or other unit "
            "of work.");
    }
    if (review.count(Standing::open) > 0) {
        report.notes.emplace_back(
            "To live with one: tare history accept --dir DIR --commit FIRST_AFFECTED --reason TEXT "
            "[BENCHMARK]");
    }
    return report;
}

Table make_records(const Review& review) {
    std::vector<Listed> listed;
    for (const Cause& cause : review.causes) {
        for (const Finding& finding : cause.findings) {
            listed.push_back({&cause, &finding});
        }
    }
    return table_for_programs(change_fields(review.history), pointers_to(listed));
}

std::vector<std::string> warnings_of(const Review& review) {
    std::vector<std::string> warnings = review.warnings;
    for (const DistrustedRun& run : review.history.distrusted) {
        warnings.push_back(sentence_on(review.history, run));
    }
    return warnings;
}

}  // namespace tare::harness
