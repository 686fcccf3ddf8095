#include <algorithm>

#include <fmt/format.h>

#include "harness/history/history_report.hpp"
#include "harness/history/site/page_parts.hpp"
#include "harness/judge/reports.hpp"
#include "profiler/render/html.hpp"
#include "profiler/render/svg.hpp"

namespace tare::harness {
namespace {

bool is_lasting_machine_change(const Cause& cause) {
    return cause.standing == Standing::machine && cause.findings.front().rise_left != 0;
}

std::vector<const Cause*> causes_that(const Review& review, auto is_wanted) {
    std::vector<const Cause*> causes;
    for (const Cause& cause : review.causes) {
        if (is_wanted(cause)) {
            causes.push_back(&cause);
        }
    }
    return causes;
}

std::string left_out(std::size_t count) {
    return count == 0
               ? ""
               : html_paragraph("faint",
                                fmt::format("And {} more, which tare history check lists.", count));
}

}  // namespace

CauseList::CauseList(const Review& review, const std::string& repository)
    : review_{review}, history_{review.history}, repository_{repository} {
    if (review.machine) {
        entries_left_ /= history_.machines.size();
        items_left_ /= history_.machines.size();
    }
}

std::string CauseList::own_id(std::string_view id) const {
    return review_.machine ? fmt::format("{}-on-{}", id, *review_.machine) : std::string{id};
}

std::string CauseList::remarks(const char* id, const char* heading,
                               const std::vector<std::string>& texts) const {
    constexpr std::size_t shown = 2;
    const std::size_t listed = std::min<std::size_t>(texts.size(), 50);
    std::string first;
    std::string folded;
    for (std::size_t index = 0; index < listed; ++index) {
        (index < shown ? first : folded) += html_paragraph("warning", heading + texts[index]);
    }
    return first + html_fold(own_id(id), fmt::format("{} more like that", texts.size() - shown),
                             folded + left_out(texts.size() - listed), "");
}

std::string CauseList::news() {
    const auto that_are = [&](Standing standing) {
        return causes_that(review_, [=](const Cause& cause) { return cause.standing == standing; });
    };
    std::vector<std::string> distrusted;
    distrusted.reserve(history_.distrusted.size());
    for (const DistrustedRun& run : history_.distrusted) {
        if (review_.machine.value_or(run.machine) == run.machine) {
            distrusted.push_back(sentence_on(history_, run));
        }
    }
    std::string out = entries("more-open", that_are(Standing::open), 3, "more open regression");
    out += entries("more-accepted", that_are(Standing::accepted), 2, "older accepted regression");
    out += "<div data-unfiltered>" + remarks("more-distrusted", "Distrusted: ", distrusted) +
           budgets() + "</div>\n";
    out += entries("more-machine", causes_that(review_, is_lasting_machine_change), 1,
                   "older machine change");
    return fmt::format("<section>\n{}<div data-unfiltered>{}</div></section>\n", out,
                       remarks("more-warnings", "Warning: ", review_.warnings));
}

std::string CauseList::rest() {
    const std::vector<const Cause*> others = causes_that(review_, [](const Cause& cause) {
        return cause.standing > Standing::accepted && !is_lasting_machine_change(cause);
    });
    return html_section(own_id("others"), "Other changes",
                        entries("more-others", others, 3, "older change"));
}

std::string CauseList::entries(const char* id, const std::vector<const Cause*>& causes,
                               std::size_t shown, const char* noun) {
    const std::size_t listed = std::min(causes.size(), std::max(shown, entries_left_));
    entries_left_ -= std::min(entries_left_, listed);
    std::string first;
    std::string folded;
    for (std::size_t index = 0; index < listed; ++index) {
        (index < shown ? first : folded) += entry(*causes[index]);
    }
    return first + html_fold(own_id(id), counted(causes.size() - shown, noun),
                             folded + left_out(causes.size() - listed));
}

std::string CauseList::entry(const Cause& cause) {
    constexpr std::size_t shown = 2;
    const Finding& largest = cause.findings.front();
    std::string out = fmt::format(R"(<div class="cause {}" data-night="{}">)",
                                  name_of(cause.standing), cause.nights.first);
    if (cause.standing >= Standing::machine) {
        const std::string series =
            largest.series != nullptr
                ? fmt::format(R"( data-series="{}")", largest.series - history_.series.data())
                : "";
        return out + fmt::format("<p{}><b>{}</b> {}</p></div>\n", series,
                                 cause.standing == Standing::machine ? "Machine:" : "Unstable:",
                                 escape_markup(sentences_on(history_, largest), 700));
    }
    const std::array headings{"Slower since", "Accepted: slower since", "Fixed: was slower from",
                              "Retired: was slower from", "Faster since"};
    out += fmt::format("<h3>{} {} <span class=\"faint\">of <time>{}</time>, on {}{}</span></h3>\n",
                       headings.at(static_cast<std::size_t>(cause.standing)), commit_of(cause),
                       format_day(history_.nights[cause.nights.first].date),
                       escape_markup(names_of(history_, cause.machines()), 200),
                       cause.standing == Standing::open
                           ? "; last good " + short_commit(history_.nights[cause.nights.last_good])
                           : "");
    out += largest.reason.empty() ? "" : html_paragraph("", "Because: " + largest.reason);

    const std::vector<const Finding*> findings = cause.one_for_each_series();
    const std::size_t listed = std::min(findings.size(), std::max(shown, items_left_));
    items_left_ -= std::min(items_left_, listed);
    std::string first;
    std::string folded;
    for (std::size_t index = 0; index < listed; ++index) {
        (index < shown ? first : folded) += item(cause, *findings[index]);
    }
    out += first +
           html_fold(own_id(fmt::format("{}-{}-{}", name_of(cause.standing), cause.nights.first,
                                        largest.series - history_.series.data())),
                     fmt::format("{} more; {} in all", findings.size() - shown,
                                 counted(cause.benchmarks(), "benchmark")),
                     folded + left_out(findings.size() - listed));
    return out + (largest.evidence.empty() ? "" : html_paragraph("faint", largest.evidence)) +
           "</div>\n";
}

std::string CauseList::item(const Cause& cause, const Finding& finding) const {
    std::string remarks = (finding.series->is_over_floor ? "overhead " : "") + levels_of(finding);
    remarks += finding.is_drift() ? ", by drift" : "";
    if (finding.is_partly_undone()) {
        remarks += ", now " + remainder_of(finding);
    }
    if (const std::vector<std::size_t> others = cause.machines_beside(finding); !others.empty()) {
        remarks += fmt::format(", on {} (seen on {} too)", history_.machines[finding.machine],
                               counted(others.size(), "other machine"));
    } else if (cause.machines().size() > 1) {
        remarks += ", only on " + history_.machines[finding.machine];
    }
    return fmt::format(
        R"(<p class="item" data-series="{}"><b>{} {}</b><span><a>{}</a> <span class="faint">{}</span></span></p>)"
        "\n",
        finding.series - history_.series.data(), finding.rise > 0 ? "▲" : "▼", change_of(finding),
        escape_markup(title_of(*finding.series), 200), escape_markup(remarks, 300));
}

std::string CauseList::commit_of(const Cause& cause) const {
    const auto commit = [&](std::size_t night) {
        const std::string& whole = history_.nights[night].commit;
        return whole.substr(0, whole.rfind("-dirty"));
    };
    const std::string from = commit(cause.nights.last_good);
    const std::string to = commit(cause.nights.last);
    const std::string code =
        fmt::format("<code>{}</code>", short_commit(history_.nights[cause.nights.first]));
    return repository_.empty() || from.empty() || to.empty()
               ? code
               : fmt::format(R"(<a href="{}/compare/{}...{}">{}</a>)", escape_markup(repository_),
                             from, to, code);
}

std::string CauseList::budgets() const {
    Report report;
    add_budget_table(report, review_.budgets);
    std::string inside;
    for (const Table& table : report.tables) {
        inside += html_table({"", table.columns, table.rows});
    }
    for (const std::string& note : report.notes) {
        inside += html_paragraph("faint", note);
    }
    const std::string title =
        report.tables.empty() ? "Budgets: all skipped" : report.tables.front().title;
    const std::string machine = on_machine(history_, history_.newest_machine);
    std::vector<std::string> broken = broken_budgets(review_.budgets);
    for (std::string& line : broken) {
        line = machine.empty() ? line : fmt::format("In the newest run{}, {}", machine, line);
    }
    return remarks("more-budgets", "", broken) +
           html_fold(own_id("budgets"), escape_markup(title + machine, 300), inside, "");
}

}  // namespace tare::harness
