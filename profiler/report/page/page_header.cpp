#include <algorithm>

#include <fmt/format.h>

#include "profiler/render/html.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/render/svg.hpp"
#include "profiler/report/page/report_page.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

/// One of the figures at the top.
struct Headline {
    std::string value;
    std::string remark;
    bool needs_care = false;
};

std::string share_text(std::int64_t part_ns, std::int64_t whole_ns) {
    return format_figure(percent(part_ns, whole_ns), 1) + '%';
}

Headline run_headline(const Summary& summary, GroupBy by) {
    const std::size_t threads = summary.threads.size();
    return {as_time(summary.duration_ns),
            fmt::format("{} {}{}{}", fmt::group_digits(summary.total.calls),
                        by == GroupBy::function ? "sample" : "call",
                        summary.total.calls == 1 ? "" : "s",
                        threads > 1 ? fmt::format(" on {} threads", threads) : "")};
}

Headline off_cpu_headline(const Summary& summary) {
    const SummaryRow& total = summary.total;
    return summary.has_off_cpu ? Headline{share_text(total.off_cpu_ns, total.times().self_ns),
                                          as_time(total.off_cpu_ns) + " blocked or preempted"}
                               : Headline{"Not known", "it was not recorded"};
}

Headline own_share_headline(const detail::Survey& run) {
    if (const std::optional<Sampling>& sampling = run.facts.sampling) {
        return {std::ranges::all_of(run.summary.rows,
                                    [](const SummaryRow& row) { return row.error.has_value(); })
                    ? "Sampled"
                    : "Partly sampled",
                fmt::format("{} the times of {} samples",
                            run.summary.total.corrected
                                ? as_time(overhead_of(run.summary)) + " taken off"
                                : "left in",
                            fmt::group_digits(sampling->samples))};
    }
    if (!run.facts.calibration) {
        return {"Not known", "left in these times"};
    }
    if (run.raw) {
        detail::Elapsed all;
        for (const detail::CallPath& path : run.tree->paths()) {
            all.add(path.self);
        }
        const std::int64_t own_ns =
            all.length_ns - run.facts.calibration->corrected(all.length_ns, all.overhead_ns);
        return {share_text(own_ns, all.length_ns), as_time(own_ns) + ", left in these times",
                own_ns > all.length_ns / 10};
    }
    const std::int64_t own_ns = overhead_of(run.summary);
    const std::int64_t measured_ns = run.summary.total.measured.self_ns;
    return {share_text(own_ns, measured_ns), as_time(own_ns) + ", taken off these times",
            own_ns > measured_ns / 2};
}

/// It names the gravest loss. The warnings and the sentences under the table have them all.
Headline loss_headline(const detail::Survey& run, const Report& report) {
    const Summary& summary = run.summary;
    if (summary.dropped_ranges > 0) {
        return {fmt::format("{} ranges", fmt::group_digits(summary.dropped_ranges)), "were dropped",
                true};
    }
    if (const std::optional<detail::SlowRule>& rule = run.facts.kept_slow) {
        return {"Fast calls",
                fmt::format("counted, but only those of {} from {} are kept",
                            shortened(rule->name, 30), as_time(rule->least_ns)),
                true};
    }
    if (summary.paused_ns > 0) {
        return {as_time(summary.paused_ns), "while it was paused", true};
    }
    if (summary.sampling && summary.sampling->unsampled_ns > 0) {
        return {as_time(summary.sampling->unsampled_ns), "of the threads' time has no sample"};
    }
    return report.warnings.empty() ? Headline{"Nothing", "every range counts"}
                                   : Headline{"See below", "for the warnings", true};
}

std::string headlines_markup(const PageContents& page, const Report& report) {
    const Summary& summary = page.run.summary;
    const bool is_by_function = page.options.group_by == GroupBy::function;
    std::string out = R"(<dl id="headlines">)";
    for (const auto& [label, headline] :
         {std::pair{page.difference != nullptr ? "Run after" : "Run",
                    run_headline(summary, page.options.group_by)},
          {is_by_function ? "In functions" : "In ranges",
           {as_time(summary.total.times().self_ns), "all self times together"}},
          {"Off the CPU", off_cpu_headline(summary)},
          {"Profiler's own", own_share_headline(page.run)},
          {"Lost or filtered", loss_headline(page.run, report)}}) {
        out += fmt::format(R"(<div{}><dt>{}</dt><dd><b>{}</b> <small>{}</small></dd></div>)",
                           headline.needs_care ? R"( class="care")" : "", label, headline.value,
                           escape_markup(headline.remark));
    }
    return out + "</dl>\n";
}

std::string top_row_verdict(const Summary& summary) {
    if (summary.rows.empty()) {
        return "The trace holds no range.";
    }
    const SummaryRow& top = summary.rows.front();
    if (top.times().self_ns == 0) {
        return "No name has any self time.";
    }
    return fmt::format(
        "{} takes the most time: {}, or {}{}.",
        shortened(top.function.empty() ? top.name : top.function, 60), as_time(top.times().self_ns),
        share_text(top.times().self_ns, summary.total.times().self_ns),
        top.is_within_uncertainty() ? ", which is within the uncertainty of the profiler's own cost"
                                    : "");
}

/// Leads to the largest spike, if that is of a millisecond or more.
std::string spike_markup(const PageContents& page) {
    constexpr std::int64_t least_ns = 1'000'000;
    const std::vector<detail::NameOverview>& names = page.overview.names;
    const auto spike_of = [&](const detail::NameOverview& name) {
        return page.run.names[name.name].spike_ns();
    };
    const auto largest = std::ranges::max_element(names, {}, spike_of);
    if (largest == names.end() || spike_of(*largest) < least_ns) {
        return "";
    }
    return fmt::format(
        R"(<p>The largest spike{} is <a id="spike" data-name="{}">a call of {} that took {}</a>. Its other calls took {} on average.</p>)",
        page.run.facts.kept_slow ? " that was kept" : "", largest - names.begin(),
        escape_markup(page.run.tree->names()[largest->name], 60),
        as_time(largest->slowest.calls.front().duration_ns),
        as_time(page.run.names[largest->name].usual_ns()));
}

std::string warnings_markup(const std::vector<std::string>& warnings) {
    constexpr std::size_t most_shown = 3;
    constexpr std::size_t most = 100;
    std::string shown;
    std::string folded;
    for (std::size_t index = 0; index < std::min(most, warnings.size()); ++index) {
        (index < most_shown ? shown : folded) +=
            html_paragraph("warning", "Warning: " + warnings[index]);
    }
    if (warnings.size() > most) {
        folded += html_paragraph("faint", "tare summary lists the rest.");
    }
    return shown +
           html_fold("warnings", fmt::format("All {} warnings", warnings.size()), folded, "");
}

}  // namespace

std::string page_header(const PageContents& page, const Report& report) {
    return fmt::format(
        "<header>{}<h1>{}</h1>\n{}\n{}{}</header>\n", html_paragraph("faint", page.title),
        escape_markup(page.difference != nullptr ? report.verdict
                                                 : top_row_verdict(page.run.summary)),
        spike_markup(page), headlines_markup(page, report), warnings_markup(report.warnings));
}

}  // namespace tare::cli
