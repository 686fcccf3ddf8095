#include <algorithm>
#include <limits>
#include <span>

#include <fmt/format.h>

#include "profiler/model/trace_source.hpp"
#include "profiler/report/summary_report.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

std::int64_t recorded_ns(const Summary& summary) { return summary.duration_ns - summary.paused_ns; }

}  // namespace

std::vector<std::string> coverage_sentences(const Summary& summary) {
    std::vector<std::string> sentences;
    if (summary.duration_ns > 0) {
        sentences.push_back(fmt::format(
            "The run took {}{}.", as_time(summary.duration_ns),
            summary.paused_ns > 0
                ? fmt::format(", and was recorded for {} of that", as_time(recorded_ns(summary)))
                : ""));
    }
    if (summary.duration_ns > 0 && summary.threads.size() == 1) {
        const std::int64_t outside_ns = summary.threads.front().outside_ns;
        sentences.back() +=
            fmt::format(" Its thread was outside all ranges for {} ({}%).", as_time(outside_ns),
                        format_figure(percent(outside_ns, recorded_ns(summary)), 1));
        if (!summary.has_functions && summary.has_off_cpu &&
            outside_ns > recorded_ns(summary) / 10) {
            sentences.back() += " tare record --functions shows what ran there.";
        }
    }
    if (summary.keeps_only_slow_calls) {
        sentences.emplace_back(
            "Only the slow calls were kept whole. The rows count every call, but have no "
            "quantiles.");
    }
    if (const std::int64_t time_ns = summary.unrecorded_ns; time_ns > 0) {
        std::int64_t all_ns = time_ns;
        detail::add_to(all_ns, summary.total.measured.self_ns);
        sentences.push_back(
            fmt::format("Not recorded: {} more, {}% of the time in ranges. That time's ranges were "
                        "dropped, so it is in no row's self time.",
                        as_time(time_ns), format_figure(percent(time_ns, all_ns))));
    }
    if (summary.sampling && summary.sampling->unsampled_ns > 0) {
        sentences.push_back(
            fmt::format("Not sampled: {} of the threads' time, while the process was stopped or "
                        "the sampler had "
                        "no core. It is in no row, and ± allows for it.",
                        as_time(summary.sampling->unsampled_ns)));
    }
    return sentences;
}

Table threads_table(const Summary& summary, std::size_t limit) {
    const TimeUnit unit = time_unit_for(summary.duration_ns);
    Table table{"Threads",
                {{.heading = "thread", .may_shrink = true},
                 {fmt::format("in ranges {}", unit.name), "", 3},
                 {fmt::format("outside {}", unit.name), "", 3},
                 {"outside %", "", 1}}};
    const std::size_t threads = summary.threads.size();
    constexpr std::size_t usual_limit = 10;
    limit = limit == std::numeric_limits<std::size_t>::max() ? limit : std::min(limit, usual_limit);
    for (const auto& [thread, in_ranges_ns, outside_ns] :
         std::span{summary.threads}.first(threads > 1 ? std::min(limit, threads) : 0)) {
        table.rows.push_back({{thread, unit.cell(in_ranges_ns), unit.cell(outside_ns),
                               percent(outside_ns, recorded_ns(summary))}});
    }
    if (threads > limit) {
        table.title += fmt::format(": {} of {}; --limit 0 shows all", limit, threads);
    }
    return table;
}

Table outside_functions_table(const Summary& summary) {
    constexpr std::ptrdiff_t most_rows = 5;
    const std::vector<FunctionTime>& all = summary.outside_functions;
    const auto matters = [&](const FunctionTime& row) {
        return row.self_ns >= recorded_ns(summary) / 100;
    };
    return functions_table(
        "Outside all ranges",
        {all.begin(), all.begin() + std::min(most_rows, std::ranges::count_if(all, matters))},
        recorded_ns(summary));
}

std::string cost_note(const Summary& summary, const SummaryOptions& options) {
    if (options.group_by == GroupBy::function) {
        return "perf sampled these CPU times, so waits are in no row, and tare's own cost is left "
               "in. ± is the error at 95% confidence. A name in brackets is a file whose code has "
               "no symbol.";
    }
    if (const std::optional<Sampling>& sampling = summary.sampling) {
        return fmt::format(
            "This profile was sampled, {} times. Calls are exact. Times are estimates, and ± is "
            "their error at 95% confidence.{}",
            sampling->samples,
            summary.total.corrected
                ? fmt::format(" The profiler's own {} is taken off; --raw leaves it in.",
                              as_time(overhead_of(summary)))
                : "");
    }
    const std::string cost =
        summary.range_cost_ns
            ? fmt::format(" A range cost {} ns.", format_figure(*summary.range_cost_ns))
            : "";
    if (options.raw) {
        return "These times are raw, with the profiler's own cost left in." + cost;
    }
    if (!summary.total.corrected) {
        return "This trace has no calibration, so its times are as they were recorded, with its "
               "profiler's own cost left in." +
               cost;
    }
    return options.intervals
               ? "Each interval runs from the corrected time to the raw time." + cost
               : fmt::format(
                     "The profiler's own {} is taken off these times; --raw leaves it in.{}",
                     as_time(overhead_of(summary)), cost);
}

}  // namespace tare::cli
