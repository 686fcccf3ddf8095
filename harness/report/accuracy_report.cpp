#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/judge/ties.hpp"
#include "harness/report/family_tables.hpp"

namespace tare::harness {
namespace {

/// One variant over all the scenarios.
struct Record {
    const Row* worst;
    /// On the scenario where costs can best be told apart, of those that every variant has.
    const Row* cost;

    [[nodiscard]] double worst_pct() const { return (*worst)[counter::misattributed_pct]; }
    [[nodiscard]] bool is_clearly_closer_than(const Record& other) const {
        return worst_pct() + (*worst)[counter::truth_error_pct] <
               other.worst_pct() - (*other.worst)[counter::truth_error_pct];
    }
};

/// Cheapest first.
std::vector<Record> records_of(const FamilyTables& family) {
    const Group& costed = *std::ranges::min_element(family.groups, {}, [&](const Group& group) {
        const std::vector<const Row*> rows = family.contenders(group);
        return std::pair{-std::ssize(rows),
                         rows.empty() ? 0 : group.baseline_ns / (*rows.front())[counter::ranges]};
    });
    std::vector<Record> records;
    for (const Row* cost : family.contenders(costed)) {
        Record& record = records.emplace_back(Record{cost, cost});
        for (const Group& group : family.groups) {
            const MarkedRow* const marked = group.find(cost->variant);
            if (marked != nullptr &&
                (*marked->row)[counter::misattributed_pct] > record.worst_pct()) {
                record.worst = marked->row;
            }
        }
    }
    return records;
}

std::string trade_of(const Record& record) {
    const double background_ns = (*record.cost)[counter::background_ns];
    return fmt::format("misattributes up to {:.1f}% (on {}), and adds {} ns a range on {}{}.",
                       record.worst_pct(), record.worst->scenario,
                       format_figure(record.cost->overhead.value, 1), record.cost->scenario,
                       background_ns >= 1 ? fmt::format(", with {} ns of CPU in other threads",
                                                        format_figure(background_ns, 1))
                                          : "");
}

/// A row for each variant that has the counter `shown`, and a column for each scenario. A run gives
/// 0 to the counters that a row lacks, so for some it `skips_zero`.
Table table_of(const FamilyTables& family, const char* title, const Counter& shown, bool skips_zero,
               auto text_of) {
    Table table{family.name + title, {{"variant"}}};
    for (const Group& group : family.groups) {
        table.columns.push_back({.heading = group.scenario, .goes_right = true});
    }
    for (const std::string& variant : family.variants) {
        TableRow line{.cells = {variant}, .dim = variant == wrong_variant};
        bool has_figure = false;
        for (const Group& group : family.groups) {
            const MarkedRow* const marked = group.find(variant);
            const bool is_measured = marked != nullptr && marked->row->is_measured() &&
                                     std::isfinite((*marked->row)[shown]) &&
                                     (!skips_zero || (*marked->row)[shown] != 0);
            line.cells.emplace_back(is_measured ? text_of(*marked->row) : "-");
            has_figure = has_figure || is_measured;
        }
        if (has_figure) {
            table.rows.push_back(std::move(line));
        }
    }
    return table;
}

}  // namespace

Table misattribution_table(const FamilyTables& family) {
    return table_of(family, ": % of self time that is misattributed, ± the truth's own uncertainty",
                    counter::misattributed_pct, false, [](const Row& row) {
                        return fmt::format("{:.1f} ±{:.1f}", row[counter::misattributed_pct],
                                           row[counter::truth_error_pct]);
                    });
}

Table total_error_table(const FamilyTables& family) {
    return table_of(family, ": % by which the profile's total exceeds the time with no profiler",
                    counter::total_error_pct, true, [](const Row& row) {
                        return fmt::format("{:+.1f}", row[counter::total_error_pct]);
                    });
}

std::vector<std::string> accuracy_conclusions(const FamilyTables& family) {
    const std::vector<Record> records = records_of(family);
    std::vector<std::string> sentences;
    // A dearer variant is worth naming only if it is clearly closer than every cheaper one.
    const Record* closest = nullptr;
    for (const Record& record : records) {
        if (closest == nullptr) {
            const bool ties =
                records.size() > 1 && are_tied(record.cost->overhead, records[1].cost->overhead);
            sentences.push_back(fmt::format(
                "{}{} {}", record.cost->variant,
                records.size() == 1 ? ""
                                    : fmt::format(" is {}the cheapest. It", ties ? "among " : ""),
                trade_of(record)));
            closest = &record;
        } else if (record.is_clearly_closer_than(*closest)) {
            sentences.push_back(
                fmt::format("{} is closer. It {}", record.cost->variant, trade_of(record)));
            closest = &record;
        }
    }
    if (records.size() > 1) {
        sentences.push_back(fmt::format("No variant that costs more than {} is clearly closer.",
                                        closest->cost->variant));
    }
    for (const MarkedRow& marked : family.groups.front().rows) {
        if (has_coarse_clock(*marked.row)) {
            sentences.push_back(
                marked.row->variant +
                " cannot time short ranges, and is not ranked: its ticks act as samples.");
        }
    }
    return sentences;
}

}  // namespace tare::harness
