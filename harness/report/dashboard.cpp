#include "harness/report/dashboard.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "harness/report/history_report.hpp"
#include "harness/report/html.hpp"
#include "harness/report/run_report.hpp"
#include "harness/report/scenario_table.hpp"
#include "harness/report/series_graph.hpp"
#include "harness/report/svg.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {
namespace {

/// Of the first page's 5 MB. The more series there are, the fewer points each graph gets.
constexpr std::size_t graphs_bytes = 3'800'000;
constexpr std::size_t most_listed = 400;

std::string id_of(const Series& series) {
    return file_name_for(title_of(series), 48) + '-' + digest_of(series.name).substr(8);
}

std::string section(const char* id, const char* heading, const std::string& body) {
    return body.empty() ? ""
                        : fmt::format("<section id=\"{}\" data-group>\n<h2>{}</h2>\n{}</section>\n",
                                      id, heading, body);
}

/// `names` are what the page's filter finds it by.
std::string filtered_table(const Table& table, const std::string& names) {
    return fmt::format("<div data-name=\"{}\"><h3>{}</h3>{}</div>\n", escape_markup(names),
                       escape_markup(table.title), html_table(table));
}

std::string tables_of(const FamilyTables& family) {
    std::string out;
    std::string all_names;
    for (const Group& group : family.groups) {
        std::string names;
        for (const MarkedRow& marked : group.rows) {
            names += short_name(marked.row->name) + ' ';
        }
        out += filtered_table(scenario_table(family, group, all_columns), names);
        all_names += names;
    }
    return family.clocks.empty() ? out : out + filtered_table(clock_table(family), all_names);
}

class Dashboard {
public:
    Dashboard(const History& history, const std::vector<Finding>& findings,
              const std::string& repository)
        : history_{history}, findings_{findings}, repository_{repository} {
        for (const Finding& finding : findings) {
            of_series_[finding.series].push_back(&finding);
        }
    }

    void write_all(const WriteFile& write) {
        for (const Series& series : history_.series) {
            write("graphs/" + id_of(series) + ".svg",
                  series_graph(history_, series, of_series_[&series], {800, true, repository_}));
        }
        const auto open = static_cast<std::size_t>(
            std::ranges::count(findings_, Standing::open, &Finding::standing));
        const std::string verdict = verdict_of(history_, findings_);
        std::string body = fmt::format("<h1 class=\"{}\">{}</h1>\n<p class=\"faint\">{}</p>\n",
                                       open > 0 ? "open" : "", escape_markup(verdict),
                                       escape_markup(extent_of(history_)));
        body += warnings();
        const std::string current = tables();
        const std::string others = causes(std::span{findings_}.subspan(open));
        body += fmt::format(
            R"(<nav><input id="filter" type="search" placeholder="Filter, such as: clock empty" aria-label="Filter">{}<a href="#graphs">Graphs</a>{}</nav>)"
            "\n<p id=\"nothing\" hidden>Nothing matches the filter.</p>\n",
            current.empty() ? "" : R"(<a href="#tables">Tables</a>)",
            others.empty() ? "" : R"(<a href="#others">Other changes</a>)");
        body += section("open", "Open regressions", causes(std::span{findings_}.first(open)));
        body += section("tables", "Strategies now", current);
        body += section("graphs", "Graphs", machines() + graphs());
        body += section("others", "Other changes", others);
        write("index.html", html_page("tare: " + verdict, body));
    }

private:
    [[nodiscard]] std::string warnings() const {
        constexpr std::size_t most = 5;
        std::string out;
        for (std::size_t index = 0; index < std::min(most, history_.warnings.size()); ++index) {
            out +=
                "<p class=\"warning\">" + escape_markup(history_.warnings[index], 300) + "</p>\n";
        }
        return out + more(history_.warnings.size(), most);
    }

    static std::string more(std::size_t count, std::size_t shown) {
        return count > shown
                   ? fmt::format(
                         "<p>And {} more, which <code>tare history check</code> lists.</p>\n",
                         count - shown)
                   : "";
    }

    /// One box for each commit, as one commit usually moves many series.
    [[nodiscard]] std::string causes(std::span<const Finding> findings) const {
        std::map<std::pair<std::size_t, std::size_t>, std::vector<const Finding*>, std::greater<>>
            by_nights;
        for (const Finding& finding : findings.first(std::min(findings.size(), most_listed))) {
            by_nights[{finding.first, finding.last_good}].push_back(&finding);
        }
        std::string out;
        for (const auto& [nights, alike] : by_nights) {
            const Night& first = history_.nights[nights.first];
            const auto code = [](const Night& night) {
                return "<code>" + short_commit(night) + "</code>";
            };
            out += fmt::format(
                "<div class=\"cause {}\" data-group><h3>Since {} <span class=\"faint\">of {}; last "
                "good {}</span></h3><ul>\n",
                name_of(alike.front()->standing),
                linked(history_, *alike.front(), repository_, code(first)), format_day(first.date),
                code(history_.nights[nights.second]));
            for (const Finding* finding : alike) {
                out += item(*finding);
            }
            out += "</ul></div>\n";
        }
        return out + more(findings.size(), most_listed);
    }

    [[nodiscard]] std::string item(const Finding& finding) const {
        std::string remarks = finding.last > finding.first ? " drift" : "";
        if (finding.standing != Standing::open && finding.standing != Standing::improvement) {
            remarks += fmt::format(" {}{}{}", name_of(finding.standing),
                                   finding.reason.empty() ? "" : ": ", finding.reason);
        }
        if (finding.standing == Standing::open && finding.remaining < 0.9 * finding.change) {
            remarks += " now " + format_change(finding.remaining);
        }
        if (history_.machines.size() > 1) {
            remarks += fmt::format(" on machine {}", finding.line->machine + 1);
        }
        return fmt::format(
            R"(<li data-name="{0}"><span class="change">{1} {2}</span><span><a href="#{3}">{0}</a><span class="faint">{4}</span></span></li>)"
            "\n",
            escape_markup(title_of(*finding.series), 200), finding.change > 0 ? "▲" : "▼",
            format_change(finding.change), id_of(*finding.series), escape_markup(remarks, 300));
    }

    /// Folded by family, so that the graphs stay within reach.
    [[nodiscard]] std::string tables() const {
        if (!history_.latest) {
            return {};
        }
        const Judgement judgement = judge(*history_.latest);
        std::string out;
        for (const std::string& line : describe_platform(*history_.latest)) {
            out += "<p class=\"faint\">" + escape_markup(line) + "</p>\n";
        }
        for (const FamilyTables& family : judgement.families) {
            out += fmt::format("<details data-group><summary>{}</summary>\n{}</details>",
                               escape_markup(family.name), tables_of(family));
        }
        out += "<details><summary class=\"faint\">What the columns mean</summary>\n";
        for (const std::string& note : table_legend(true)) {
            out += "<p>" + escape_markup(note) + "</p>\n";
        }
        out += "</details>\n";
        for (std::size_t index = 0; index < std::min<std::size_t>(judgement.warnings.size(), 3);
             ++index) {
            out += "<p class=\"warning faint\">In this run, " +
                   escape_markup(judgement.warnings[index]) + "</p>\n";
        }
        return out;
    }

    [[nodiscard]] std::string machines() const {
        std::string out;
        for (std::size_t index = 0; index < history_.machines.size(); ++index) {
            out += fmt::format(
                R"(<p><svg class="key" viewBox="0 0 36 10"><path class="line {}" d="M2 5h32"/></svg> Machine {}: {}</p>)"
                "\n",
                line_class(index), index + 1, escape_markup(history_.machines[index], 200));
        }
        return out +
               "<p class=\"faint\">The band is the 95% interval. Point at a graph for a commit and "
               "its value. Its name opens it in full.</p>\n";
    }

    /// Those with an open regression first, and the retired last. Any that do not fit are only
    /// links.
    std::string graphs() {
        constexpr std::size_t fixed_bytes = 1100;
        constexpr std::size_t point_bytes = 100;
        std::vector<const Series*> order(history_.series.size());
        std::ranges::transform(history_.series, order.begin(),
                               [](const Series& series) { return &series; });
        std::ranges::stable_sort(order, {}, [&](const Series* series) {
            const std::vector<const Finding*>& own = of_series_[series];
            return std::tuple{series->is_retired,
                              own.empty() || own.front()->standing != Standing::open,
                              series->metric.kind};
        });
        std::string out = "<div class=\"graphs\">\n";
        for (std::size_t left = order.size(); const Series* series : order) {
            const std::size_t bytes = (graphs_bytes - std::min(graphs_bytes, out.size())) / left--;
            const std::size_t points = std::clamp<std::size_t>(
                (std::max(bytes, fixed_bytes) - fixed_bytes) / point_bytes, 12, 160);
            const bool fits = out.size() + 300 * left < graphs_bytes;
            out += fmt::format(
                R"(<figure id="{0}" data-name="{1}"><figcaption><a href="graphs/{0}.svg">{1}</a><small>{2}{3}</small></figcaption>{4}</figure>)"
                "\n",
                id_of(*series), escape_markup(title_of(*series), 200),
                escape_markup(measure_of(*series)), series->is_retired ? "; retired" : "",
                fits ? series_graph(history_, *series, of_series_[series],
                                    {points, false, repository_})
                     : "");
        }
        return out + "</div>\n";
    }

    const History& history_;
    const std::vector<Finding>& findings_;
    const std::string& repository_;
    std::map<const Series*, std::vector<const Finding*>> of_series_;
};

}  // namespace

void make_dashboard(const History& history, const std::vector<Finding>& findings,
                    const std::string& repository, const WriteFile& write) {
    Dashboard{history, findings, repository}.write_all(write);
}

}  // namespace tare::harness
