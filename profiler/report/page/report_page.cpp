#include "profiler/report/page/report_page.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "profiler/render/html.hpp"
#include "profiler/render/svg.hpp"
#include "profiler/report/cut_command.hpp"
#include "profiler/report/slowest_report.hpp"
#include "profiler/report/summary_report.hpp"
#include "report_assets.hpp"

namespace tare::cli {
namespace {

std::string faint_paragraphs(const std::vector<std::string>& texts) {
    std::string out;
    for (const std::string& text : texts) {
        out += html_paragraph("faint", text);
    }
    return out;
}

std::string tables_markup(std::span<const Table> tables) {
    std::string out;
    for (const Table& table : tables) {
        out += "<div>" + html_table(table) + "</div>";
    }
    return out.empty() ? "" : R"(<div class="tables">)" + out + "</div>\n";
}

/// Moves the columns that `is_wanted` to the place after the first `after`, since a phone shows
/// only the first few. Each row must have every cell.
Table with_columns_first(Table table, std::ptrdiff_t after, auto is_wanted) {
    for (std::ptrdiff_t index = after; index < std::ssize(table.columns); ++index) {
        const auto move = [&](auto& items) {
            std::rotate(items.begin() + after, items.begin() + index, items.begin() + index + 1);
        };
        if (is_wanted(table.columns[static_cast<std::size_t>(index)])) {
            move(table.columns);
            std::ranges::for_each(table.rows, move, &TableRow::cells);
            ++after;
        }
    }
    return table;
}

Report difference_for_page(const DiffReport& difference) {
    Report report = difference.for_people();
    report.tables.front() =
        with_columns_first(std::move(report.tables.front()), 1,
                           [](const Column& column) { return column.group.starts_with("self "); });
    return report;
}

std::string table_section(const Report& report) {
    return fmt::format(
        R"(<section id="table" aria-label="Rows">{}<p id="no-rows" role="status" hidden></p>)"
        R"(<p><button id="all-rows" hidden></button></p>{}{}</section>)",
        html_table(report.tables.front()), faint_paragraphs(report.tables.front().sentences),
        faint_paragraphs(report.notes));
}

std::string flame_section(const PageContents& page) {
    std::vector<std::string> notes{
        "Click or touch a frame to zoom. The arrow keys move among frames, Enter zooms, and Escape "
        "zooms out."};
    if (page.difference != nullptr) {
        notes.emplace_back(
            "A frame is as wide as its time before and after together. Orange is slower, and blue "
            "faster.");
    }
    if (page.run.facts.has_function_samples) {
        notes.emplace_back(
            "Frames in italics are native functions, which are part of their range's self time. "
            "They have perf's CPU times, scaled down where those exceed it. The top frame also "
            "holds the functions that ran outside all ranges, so shares here may be lower than in "
            "the table.");
    }
    if (std::ranges::any_of(page.run.tree->paths(), &detail::CallPath::asynchronous_ns)) {
        notes.emplace_back(
            "Asynchronous spans have no self time, so they are in the table but not in this "
            "graph.");
    }
    if (page.flame.is_flattened()) {
        notes.push_back(fmt::format(
            "Recursion deeper than {} levels, and any call deeper than {}, is drawn at that level.",
            detail::readable_depths.recursion_depth, detail::readable_depths.depth));
    }
    if (page.flame.has_merged_paths()) {
        notes.push_back(fmt::format(
            "The trace has too many call paths to keep. Those that had little time so far were "
            "moved into {}, so a frame may lack some of its calls.",
            detail::PathTree::merged_name));
    }
    return html_section(
        "flame", page.difference != nullptr ? "Differential flame graph" : "Flame graph",
        page.frames.size() < 2
            ? ""
            : R"(<p class="bar-of-controls"><button id="hottest"></button> <button id="whole">Zoom out</button> )"
              R"(<span id="matches" role="status"></span> <button id="next-match" hidden>Next</button></p>)"
              R"(<div id="frames"></div>)" +
                  faint_paragraphs(notes));
}

std::string run_section(const PageContents& page, const Report& summary) {
    const detail::Overview& overview = page.overview;
    std::vector<std::string> notes;
    std::string charts;
    std::vector<Table> tables{summary.tables.begin() + 1, summary.tables.end()};
    if (!overview.lanes.empty() && !page.run.facts.kept_slow && !page.run.facts.sampling) {
        // The lanes say the same.
        std::erase_if(tables,
                      [](const Table& table) { return table.title.starts_with("Threads"); });
    }
    if (!overview.lanes.empty() || !overview.counters.empty()) {
        charts = R"(<div id="lanes"></div>)";
        notes.emplace_back(
            "A thread's colours are the ranges that it was directly in, with the profiler's own "
            "cost left in.");
        if (page.run.facts.kept_slow) {
            notes.emplace_back("The charts have only the calls that were kept.");
        }
        if (overview.lanes_left_out > 0) {
            notes.push_back(
                fmt::format("The {} least busy threads are not drawn.", overview.lanes_left_out));
        }
        if (overview.counters.size() < page.run.summary.counters.size()) {
            notes.push_back(fmt::format("{} of the {} counters are drawn.",
                                        overview.counters.size(),
                                        page.run.summary.counters.size()));
        }
    }
    if (page.run.facts.sampling) {
        notes.emplace_back(overview.names.empty()
                               ? "A sampled profile has no timeline and no single calls. For "
                                 "those, record without TARE_MODE=sample."
                               : "Some threads were sampled. They have no lanes, and are not among "
                                 "the single calls.");
    }
    return html_section("run",
                        page.difference != nullptr
                            ? "The run after: " + escape_markup(page.path, 100)
                            : "The whole run",
                        charts + faint_paragraphs(notes) + tables_markup(tables));
}

/// The script shows a name's template, and a call's, when the address asks for it.
std::string calls_section(const PageContents& page) {
    std::string templates;
    for (std::size_t index = 0; const detail::NameOverview& name : page.overview.names) {
        const detail::SlowestOptions options{std::string{page.run.tree->names()[name.name]}};
        const SlowestReport report{name.slowest, options, false, ""};
        templates += fmt::format(
            "<template id=\"name-{}\">{}{}</template>\n", index,
            html_paragraph("", report.verdict()),
            html_table(with_columns_first(report.calls_table(), 2, [](const Column& column) {
                return column.heading == "cause";
            })));
        for (std::size_t number = 0; const detail::SlowCall& call : name.slowest.calls) {
            templates += fmt::format(
                R"(<template id="call-{}-{}">{}<div class="timeline"></div>{})"
                R"(<p>To open it in Perfetto, cut it out:</p><code class="command" tabindex="0">{}</code></template>)"
                "\n",
                index, number++, html_paragraph("", call_sentence(call)),
                tables_markup(tables_inside(call, "this call")),
                escape_markup(command_to_cut({page.path}, call)));
        }
        ++index;
    }
    if (templates.empty()) {
        return "";
    }
    const std::optional<detail::SlowRule>& rule = page.run.facts.kept_slow;
    return html_section(
        "calls", "Single calls",
        (rule ? html_paragraph(
                    "warning",
                    kept_calls_note(*rule) +
                        " The list, the charts and the slowest calls below are of those alone.")
              : "") +
            R"(<p><select id="name" aria-label="Name"></select></p><div id="name-view"></div>)"
            R"(<div id="call-view" tabindex="-1" hidden></div>)" +
            html_paragraph(
                "faint",
                fmt::format("The list has up to {} names: those with the most self time, the most "
                            "total time and the largest spikes. tare slowest takes any name, and "
                            "also says what the other threads were in.",
                            detail::Overview::most_names)) +
            templates);
}

}  // namespace

std::string report_page(const PageContents& page) {
    const Report summary = make_report(page.run.summary, page.options, page.options.most_rows);
    const Report first =
        page.difference != nullptr ? difference_for_page(*page.difference) : summary;
    std::string links;
    std::string sections;
    for (const auto& [id, label, markup] : {std::tuple{"flame", "Flame", flame_section(page)},
                                            {"run", "Run", run_section(page, summary)},
                                            {"calls", "Calls", calls_section(page)}}) {
        links += markup.empty() ? "" : fmt::format(R"(<a href="#{}">{}</a>)", id, label);
        sections += markup;
    }
    return html_page(
        "tare: " + shortened(page.title, 100), report_assets,
        fmt::format(
            R"({}<nav><input id="search" type="search" placeholder="Search names" aria-label="Search names" autocapitalize="none" spellcheck="false">{}</nav>)"
            "\n<noscript><p>The charts and the search need JavaScript.</p></noscript>\n{}\n{}{}",
            page_header(page, first), links, table_section(first), sections,
            html_data("data", page_data(page))));
}

}  // namespace tare::cli
