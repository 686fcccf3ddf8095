#include "harness/history/site/site.hpp"

#include <fmt/format.h>

#include "harness/history/history_report.hpp"
#include "harness/history/site/machine_markup.hpp"
#include "harness/history/site/page_parts.hpp"
#include "profiler/render/html.hpp"
#include "profiler/render/svg.hpp"
#include "site_assets.hpp"

namespace tare::harness {
namespace {

/// The page holds the graphs' values itself if that leaves it within this size.
constexpr std::size_t most_page_bytes = 950'000;

/// `review` may be one machine's part of `whole`.
std::string verdict_in(const Review& review, const Review& whole) {
    const std::size_t open = review.count(Standing::open);
    std::string heading = open > 0 ? counted(open, "open regression") : verdict_of(review);
    std::string limits = limits_of(review);
    if (review.machine) {
        heading = (open > 0 ? heading : "No open regression") +
                  on_machine(review.history, *review.machine);
        if (const std::size_t more = whole.count(Standing::open) - open; more > 0) {
            limits += fmt::format(" Other machines have {} that this one has not shown.",
                                  counted(more, "open regression"));
        }
    }
    return fmt::format("<h1 class=\"{}\">{}</h1>\n<p class=\"open\">{}</p>\n",
                       open > 0 ? "open" : "", escape_markup(heading, 300), escape_markup(limits));
}

/// The parts of the page that tell of causes. Each is written for all machines and again for each
/// one, so that every figure, count and order in it follows the choice of a machine.
struct Views {
    std::string verdicts;
    std::string news;
    std::string rest;
};

Views views_of(const Review& whole, const std::string& repository) {
    Views views;
    const auto add = [&](const Review& review) {
        const auto in_view = [&](const std::string& markup) {
            return fmt::format("<div {}>{}</div>\n",
                               view_attributes(!review.machine, review.machine), markup);
        };
        CauseList causes{review, repository};
        views.verdicts += in_view(verdict_in(review, whole));
        views.news += in_view(causes.news());
        views.rest += in_view(causes.rest());
    };
    add(whole);
    const std::size_t machines = whole.history.machines.size();
    for (std::size_t machine = 0; machines > 1 && machine < machines; ++machine) {
        add(whole.on(machine));
    }
    return views;
}

std::string header_of(const History& history, const std::string& verdicts) {
    std::string machines;
    for (std::size_t index = 0; index < history.machines.size(); ++index) {
        machines += fmt::format("<li>{}{}</li>", line_key(index),
                                escape_markup(history.machines[index], 200));
    }
    return fmt::format(
        "<header>{}<p class=\"faint\">{}</p>\n"
        "<ul class=\"machines faint\" aria-label=\"Machines\">{}</ul></header>\n",
        verdicts, escape_markup(extent_of(history)), machines);
}

constexpr std::string_view controls = R"(<nav>
<input id="filter" type="search" placeholder="Names or a commit" aria-label="Filter by names or a commit" autocapitalize="none" spellcheck="false">
<select id="nights" aria-label="Nights to draw"><option value="">All nights</option><option value="365">Last 365</option><option value="90">Last 90</option><option value="30">Last 30</option></select>
<select id="machine" aria-label="Machine"><option value="">All machines</option></select>
</nav>
<p id="nothing" role="status" hidden></p>
<noscript><p>The graphs and the filter need JavaScript.</p></noscript>
)";

constexpr std::string_view series_section = R"(<section id="graphs" data-group><h2>Every series</h2>
<p class="faint">Point at a graph, touch it, or use the arrow keys on it, to read any night. The band is the 95% interval. A triangle marks a night that is off the scale, and grey the nights on which the machine was not itself.</p>
<div id="series" class="graphs"></div></section>
)";

std::string page_of(const std::string& title, const std::string& body, const std::string& index,
                    const std::string& values) {
    return html_page(title, site_assets,
                     body + html_data("index", index) + html_data("values", '[' + values + ']'));
}

}  // namespace

void write_site(const Review& review, const std::string& repository, const WriteFile& write) {
    const GraphData data{review};
    const Views views = views_of(review, repository);
    const std::string title = "tare: " + verdict_of(review);
    const std::string index = data.index();
    const auto body = [&](bool opens_first_family) {
        return header_of(review.history, views.verdicts) + std::string{controls} + views.news +
               strategies_section(review.history, opens_first_family) + views.rest +
               std::string{series_section};
    };

    const std::string whole_body = body(true);
    const std::size_t page_bytes = page_of(title, whole_body, index, "").size();
    const std::vector<Series>& all = review.history.series;
    std::string values;
    for (auto series = all.begin();
         series != all.end() && page_bytes + values.size() <= most_page_bytes; ++series) {
        values += (values.empty() ? "" : ",\n") + data.values_of(*series);
    }
    if (page_bytes + values.size() <= most_page_bytes) {
        write("index.html", page_of(title, whole_body, index, values));
        return;
    }
    // A page that is opened from a file may load scripts, but not JSON.
    for (const Series& series : all) {
        write(fmt::format("values/{}.js", file_of(series)),
              fmt::format("receiveValues({}, \"{}\");\n", data.values_of(series), data.edition()));
    }
    write("index.html", page_of(title, body(false), index, ""));
}

}  // namespace tare::harness
