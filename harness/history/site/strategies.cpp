#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/history/history_report.hpp"
#include "harness/history/leaders.hpp"
#include "harness/history/site/machine_markup.hpp"
#include "harness/history/site/page_parts.hpp"
#include "harness/report/family_tables.hpp"
#include "harness/report/run_report.hpp"
#include "harness/system/files.hpp"
#include "profiler/render/html.hpp"
#include "profiler/render/svg.hpp"

namespace tare::harness {
namespace {

/// One family of one run.
class FamilyView {
public:
    FamilyView(const History& history, const RunTables& tables, const FamilyTables& family)
        : history_{history}, run_{tables.run}, family_{family}, machine_{tables.machine} {
        for (const Group& group : family_.groups) {
            for (const MarkedRow& marked : group.rows) {
                if (is_drawn(*marked.row)) {
                    styles_.try_emplace(marked.row->variant, styles_.size());
                }
            }
        }
    }

    /// What the fold says while it is closed.
    [[nodiscard]] std::string summary() const {
        const Group& featured = featured_group(family_);
        const std::string lead = lead_on(featured);
        return lead.empty() ? ""
                            : escape_markup(fmt::format("For {}{}, {}", featured.scenario,
                                                        on_machine(history_, machine_), lead),
                                            400);
    }

    [[nodiscard]] std::string scenarios() const {
        const Group& featured = featured_group(family_);
        std::string inside = scenario(featured);
        for (const Group& group : family_.groups) {
            inside += &group != &featured ? scenario(group) : "";
        }
        for (const std::string& line : describe_platform(run_)) {
            inside += html_paragraph("faint", line);
        }
        return inside;
    }

private:
    /// Null if the row has no overhead in the history.
    [[nodiscard]] const Series* series_of(const Row& row) const {
        const auto found = std::ranges::lower_bound(history_.series, row.name, {}, &Series::name);
        return found != history_.series.end() && found->name == row.name &&
                       found->metric.is_overhead()
                   ? &*found
                   : nullptr;
    }

    /// The baseline and its control are zero, and would only squeeze the other lines together.
    [[nodiscard]] bool is_drawn(const Row& row) const {
        const Series* const series = series_of(row);
        return series != nullptr && series->is_over_floor && row.variant != family_.baseline &&
               row.variant != control_variant;
    }

    /// Empty if the machine has no two contenders.
    [[nodiscard]] std::string lead_on(const Group& group) const {
        std::vector<Member> rivals;
        std::map<const Series*, std::string> variants;
        for (const Row* row : family_.contenders(group)) {
            const Series* const series = series_of(*row);
            if (series == nullptr || !series->is_over_floor) {
                continue;
            }
            const auto line = std::ranges::find(series->lines, machine_, &Line::machine);
            if (line != series->lines.end()) {
                rivals.push_back({series, &*line});
                variants[series] = row->variant;
            }
        }
        const std::optional<Lead> lead = find_lead(std::move(rivals));
        if (!lead || !outcome_of_checks(family_).empty()) {
            return {};
        }
        const Night& night = history_.nights[lead->since];
        const std::string since = fmt::format(
            "{} of {}{}", short_commit(night), format_day(night.date),
            lead->former == nullptr ? ", its first night"
            : lead->former_was_lower
                ? fmt::format(". Before that, {} was cheaper", variants[lead->former])
                : fmt::format(". Before that, it tied with {}", variants[lead->former]));
        if (lead->tied.empty()) {
            return fmt::format("{} is cheapest, since {}.", variants[lead->leader], since);
        }
        std::vector<std::string> tied(lead->tied.size());
        std::ranges::transform(lead->tied, tied.begin(),
                               [&](const Series* each) { return variants[each]; });
        return fmt::format("{} ties for cheapest with {}. Nothing has beaten it since {}.",
                           variants[lead->leader], fmt::join(tied, ", "), since);
    }

    /// The page's script draws a line for each item of the list.
    [[nodiscard]] std::string graph(const Group& group) const {
        std::string items;
        for (const MarkedRow& marked : group.rows) {
            if (const Row& row = *marked.row; is_drawn(row)) {
                items += fmt::format(
                    R"(<li data-series="{}" data-style="{}">{}{}</li>)",
                    series_of(row) - history_.series.data(), styles_.at(row.variant),
                    escape_markup(row.variant, 80),
                    family_.times_short_ranges(row.variant) ? "" : " (cannot time short ranges)");
            }
        }
        if (items.empty()) {
            return {};
        }
        return fmt::format(
            R"(<figure class="strategies" data-machine="{}"><figcaption><b>{}/*/{}</b><small>Overhead in floors{}</small>{}</figcaption><ul hidden>{}</ul></figure>)",
            machine_, escape_markup(family_.name, 80), escape_markup(group.scenario, 80),
            escape_markup(on_machine(history_, machine_), 200), html_paragraph("", lead_on(group)),
            items);
    }

    [[nodiscard]] std::string scenario(const Group& group) const {
        std::vector<std::ptrdiff_t> members;
        for (const MarkedRow& marked : group.rows) {
            if (const Series* const series = series_of(*marked.row)) {
                members.push_back(series - history_.series.data());
            }
        }
        const std::string source =
            fmt::format("The run of {}{}", run_.fact(context_key::date).substr(0, 10),
                        on_machine(history_, machine_));
        return fmt::format(
            "<div class=\"scenario\" data-members=\"{}\">{}<div>{}{}{}</div></div>\n",
            fmt::join(members, " "), graph(group), html_paragraph("faint", source),
            html_table(scenario_table(family_, group, all_columns)),
            family_.clocks.empty() ? "" : html_table(clock_table(family_)));
    }

    const History& history_;
    const Run& run_;
    const FamilyTables& family_;
    /// The one that made the run.
    std::size_t machine_;
    /// By variant. Only those that are drawn use up a colour.
    std::map<std::string, std::size_t> styles_;
};

/// One family's fold, which holds a view for each machine that ran it.
struct Fold {
    std::string family;
    std::string summaries{};
    std::string views{};
};

std::string warnings_on(const History& history, const RunTables& tables,
                        std::span<const std::string> warnings) {
    constexpr std::size_t most_warnings = 3;
    std::string out;
    for (const std::string& warning : warnings.first(std::min(warnings.size(), most_warnings))) {
        out += html_paragraph("warning faint",
                              fmt::format("In the tables of {}{}, {}",
                                          tables.run.fact(context_key::date).substr(0, 10),
                                          on_machine(history, tables.machine), warning));
    }
    return out;
}

}  // namespace

std::string strategies_section(const History& history, bool opens_first_family) {
    // For the tables that show only when their machine is chosen.
    std::size_t bytes_left = 400'000;
    std::vector<Fold> by_family;
    std::string notes;
    for (const RunTables& tables : history.tables) {
        Judgement judgement = judge(tables.run);
        std::ranges::sort(judgement.families, {}, [](const FamilyTables& family) {
            return std::pair{family.clocks.empty(), family.name};
        });
        const std::size_t known = by_family.size();
        for (const FamilyTables& family : judgement.families) {
            const auto found = std::ranges::find(by_family, family.name, &Fold::family);
            const bool is_newest = found == by_family.end();
            Fold& fold = is_newest ? by_family.emplace_back(Fold{family.name}) : *found;
            const FamilyView view{history, tables, family};
            std::string scenarios = view.scenarios();
            if (!is_newest && scenarios.size() > bytes_left) {
                scenarios =
                    R"(<p class="scenario">The page has no room for this machine's tables. Its series are below.</p>)";
            } else if (!is_newest) {
                bytes_left -= scenarios.size();
            }
            const std::string shown = view_attributes(is_newest, tables.machine);
            fold.summaries +=
                fmt::format(R"(<span class="faint" {}>{}</span>)", shown, view.summary());
            fold.views += fmt::format("<div {}>{}</div>\n", shown, scenarios);
        }
        notes += fmt::format("<div {}>{}</div>\n",
                             view_attributes(by_family.size() > known, tables.machine),
                             warnings_on(history, tables, judgement.warnings));
    }
    std::string folds;
    for (const auto& [family, summaries, views] : by_family) {
        folds += html_fold("family-" + file_name_for(family, 40),
                           fmt::format("<b>{}</b> {}", escape_markup(family, 80), summaries), views,
                           opens_first_family && folds.empty() ? "data-group open" : "data-group");
    }
    std::string legend;
    for (const std::string& line : table_legend(true)) {
        legend += html_paragraph("", line);
    }
    return folds.empty()
               ? ""
               : html_section(
                     "tables", "Strategies over time",
                     folds + html_fold("columns", "What the columns mean", legend, "") + notes);
}

}  // namespace tare::harness
