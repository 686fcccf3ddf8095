#include "harness/report/site/strategies.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/history/leaders.hpp"
#include "harness/report/conclusions.hpp"
#include "harness/report/history_sentences.hpp"
#include "harness/report/run_report.hpp"
#include "harness/report/scenario_table.hpp"
#include "harness/report/site/html.hpp"
#include "harness/report/svg.hpp"
#include "harness/runs/platform.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {
namespace {

/// One family of one run.
class FamilyFold {
public:
    FamilyFold(const History& history, const Run& run, const FamilyTables& family)
        : history_{history},
          run_{run},
          family_{family},
          machine_{static_cast<std::size_t>(
              std::ranges::find(history.machines, machine_of(run.context)) -
              history.machines.begin())} {}

    [[nodiscard]] std::string markup(bool is_open) const {
        const Group& featured = featured_group(family_);
        std::string inside = scenario(featured);
        for (const Group& group : family_.groups) {
            inside += &group != &featured ? scenario(group) : "";
        }
        for (const std::string& line : describe_platform(run_)) {
            inside += html_paragraph("faint", line);
        }
        const std::string lead = lead_on(featured, machine_);
        return html_fold(
            "family-" + file_name_for(family_.name, 40),
            fmt::format(
                "<b>{}</b> <span class=\"faint\">{}</span>", escape_markup(family_.name, 80),
                lead.empty()
                    ? ""
                    : escape_markup(fmt::format("On {}, {}", featured.scenario, lead), 300)),
            inside, is_open ? "data-group open" : "data-group");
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

    /// Empty if that machine has no two contenders.
    [[nodiscard]] std::string lead_on(const Group& group, std::size_t machine) const {
        std::vector<Member> rivals;
        std::map<const Series*, std::string> variants;
        for (const Row* row : family_.contenders(group)) {
            const Series* const series = series_of(*row);
            if (series == nullptr || !series->is_over_floor) {
                continue;
            }
            const auto line = std::ranges::find(series->lines, machine, &Line::machine);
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
            const Row& row = *marked.row;
            const Series* const series = series_of(row);
            if (series != nullptr && series->is_over_floor && row.variant != family_.baseline) {
                items += fmt::format(
                    R"(<li data-series="{}" data-style="{}">{}{}</li>)",
                    series - history_.series.data(),
                    std::ranges::find(family_.variants, row.variant) - family_.variants.begin(),
                    escape_markup(row.variant, 80),
                    family_.times_short_ranges(row.variant) ? "" : " (cannot time short ranges)");
            }
        }
        if (items.empty()) {
            return {};
        }
        std::string leads;
        for (std::size_t machine = 0; machine < history_.machines.size(); ++machine) {
            if (const std::string lead = lead_on(group, machine); !lead.empty()) {
                leads +=
                    fmt::format(R"(<p data-machine="{}"{}>{}</p>)", machine,
                                machine == machine_ ? "" : " hidden", escape_markup(lead, 400));
            }
        }
        return fmt::format(
            R"(<figure class="strategies" data-usual-machine="{}"><figcaption><b>{}/*/{}</b><small>Overhead, in floors</small>{}</figcaption><ul hidden>{}</ul></figure>)",
            machine_, escape_markup(family_.name, 80), escape_markup(group.scenario, 80), leads,
            items);
    }

    [[nodiscard]] std::string scenario(const Group& group) const {
        std::vector<std::ptrdiff_t> members;
        for (const MarkedRow& marked : group.rows) {
            if (const Series* const series = series_of(*marked.row)) {
                members.push_back(series - history_.series.data());
            }
        }
        return fmt::format("<div class=\"scenario\" data-members=\"{}\">{}<div>{}{}</div></div>\n",
                           fmt::join(members, " "), graph(group),
                           html_table(scenario_table(family_, group, all_columns)),
                           family_.clocks.empty() ? "" : html_table(clock_table(family_)));
    }

    const History& history_;
    const Run& run_;
    const FamilyTables& family_;
    /// The one that made the run.
    std::size_t machine_;
};

}  // namespace

std::string strategies_section(const History& history, bool opens_first_family) {
    constexpr std::size_t most_warnings = 3;
    std::string folds;
    std::string notes;
    for (const auto& [machine, run] : history.tables) {
        Judgement judgement = judge(run);
        std::ranges::sort(judgement.families, {}, [](const FamilyTables& family) {
            return std::pair{family.clocks.empty(), family.name};
        });
        for (const FamilyTables& family : judgement.families) {
            folds += FamilyFold{history, run, family}.markup(opens_first_family && folds.empty());
        }
        const std::span warnings{judgement.warnings};
        for (const std::string& warning :
             warnings.first(std::min(warnings.size(), most_warnings))) {
            notes += html_paragraph(
                "warning faint", fmt::format("In the tables of {}, {}",
                                             run.fact(context_key::date).substr(0, 10), warning));
        }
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
