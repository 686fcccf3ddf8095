#include "profiler/cli/trace_commands.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <limits>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/merge.hpp"
#include "profiler/analysis/slow_calls_only.hpp"
#include "profiler/base/atomic_file.hpp"
#include "profiler/cli/reading_progress.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/model/summarize.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/report/cut_command.hpp"
#include "profiler/report/slowest_report.hpp"
#include "profiler/report/summary_report.hpp"
#include "profiler/report/trace_columns.hpp"

namespace tare::cli {
namespace {

detail::Merged load_and_merge(const std::vector<std::string>& paths) {
    std::vector<detail::NamedTrace> traces;
    for (const std::filesystem::path path : paths) {
        if (std::ranges::count(paths, path.string()) > 1) {
            throw std::runtime_error{fmt::format("{} is given twice.", path.string())};
        }
        const auto namesakes =
            std::ranges::count_if(paths, [&](const std::filesystem::path& other) {
                return other.filename() == path.filename();
            });
        traces.push_back({namesakes > 1 ? path : path.filename(), load_trace(path)});
    }
    return detail::merge(traces);
}

void check_times(const Trace& trace, const detail::Cut& cut) {
    if (cut.from_ns > cut.to_ns) {
        throw std::runtime_error{"--from is later than --to."};
    }
    if (detail::source_of(trace).facts().sampling &&
        (cut.from_ns != detail::Cut{}.from_ns || cut.to_ns != detail::Cut{}.to_ns)) {
        throw std::runtime_error{
            "a sampled profile has no timeline, so --from and --to cannot cut it."};
    }
}

}  // namespace

Trace part_of(const Trace& trace, const detail::Cut& cut) {
    check_times(trace, cut);
    if (const std::int64_t length_ns = detail::source_of(trace).facts().duration_ns;
        cut.from_ns > length_ns) {
        throw std::runtime_error{
            fmt::format("--from lies beyond the trace, which lasts {}.", as_time(length_ns))};
    }
    return cut == detail::Cut{}
               ? trace
               : detail::make_trace(std::make_shared<const detail::CutTrace>(trace, cut));
}

std::size_t SummaryArguments::most_rows() const {
    constexpr std::size_t screenful = 50;
    const std::size_t most = limit.value_or(is_for_people(format) ? screenful : 0);
    return most > 0 ? most : std::numeric_limits<std::size_t>::max();
}

Outcome summary_command(const SummaryArguments& arguments) {
    const ReadingProgress progress;
    SummaryOptions options = arguments.options;
    if (arguments.paths.size() > 1 && !arguments.has_grouping) {
        options.group_by = GroupBy::rank;
    }
    const std::size_t limit = arguments.most_rows();
    // A straggler is sought among all rows.
    options.most_rows = options.group_by == GroupBy::rank ? 0 : limit;
    const Trace trace = part_of(load_and_merge(arguments.paths).trace, arguments.cut);
    Summary summary = summarize(trace, options);
    // A program with no range at all gets its flat profile.
    if (summary.rows.empty() && summary.has_functions && !arguments.has_grouping) {
        options.group_by = GroupBy::function;
        options.most_rows = limit;
        summary = summarize(trace, options);
    }
    if (is_for_people(arguments.format)) {
        return {render(make_report(summary, options, limit), arguments.format)};
    }
    return for_programs(
        arguments.format, make_records(summary, options, limit), warnings_of(summary),
        facts_of(summary, options),
        {counter_records(summary), thread_records(summary), outside_function_records(summary)});
}

Outcome slowest_command(const SlowestArguments& arguments) {
    if (arguments.operands.size() < 2) {
        throw std::runtime_error{
            "tare slowest takes a trace and a name. tare summary lists the names."};
    }
    const ReadingProgress progress;
    const std::vector<std::string> paths{arguments.operands.begin(), arguments.operands.end() - 1};
    detail::SlowestOptions options = arguments.options;
    options.name = arguments.operands.back();
    const detail::Slowest slowest =
        find_slowest(detail::source_of(load_and_merge(paths).trace), options);
    const SlowestReport report{slowest, options, arguments.intervals,
                               command_to_cut(paths, slowest.calls.front())};
    if (is_for_people(arguments.format)) {
        return {render(report.for_people(), arguments.format)};
    }
    return for_programs(arguments.format, report.records(), report.warnings(), report.facts());
}

void check_output(const std::string& out_path, const std::vector<std::string>& inputs) {
    detail::check_writable(out_path);
    for (const std::string& path : inputs) {
        if (std::error_code is_new; std::filesystem::equivalent(path, out_path, is_new)) {
            throw std::runtime_error{
                fmt::format("{} is both an input and the output. Choose another -o.", path)};
        }
    }
}

Outcome merge_command(const MergeArguments& arguments) {
    const ReadingProgress progress;
    const detail::TraceFormat format = detail::format_of(arguments.out_path);
    check_output(arguments.out_path, arguments.paths);
    auto [trace, warnings] = load_and_merge(arguments.paths);
    check_times(trace, arguments.cut);
    if (arguments.keep_slow && detail::source_of(trace).facts().sampling) {
        throw std::runtime_error{
            "a sampled profile has no single calls, so --keep-slow cannot cut it."};
    }
    // The totals are of the part that is cut out. The outer cut takes nothing, and only counts.
    if (arguments.keep_slow) {
        trace = detail::make_trace(std::make_shared<const detail::SlowCallsOnly>(
            detail::make_trace(std::make_shared<const detail::CutTrace>(trace, arguments.cut)),
            *arguments.keep_slow));
    }
    const auto cut = std::make_shared<const detail::CutTrace>(
        trace, arguments.keep_slow ? detail::Cut{} : arguments.cut);
    detail::make_trace(cut).save(arguments.out_path);
    const detail::TraceFacts& facts = cut->last_facts();
    // No report of tare's will repeat the caveats of a profile of stacks, so they are printed here.
    std::ranges::copy(format.is_timeline ? facts.warnings : caveats_of(facts),
                      std::back_inserter(warnings));
    if (cut->spans_kept() > most_for_a_viewer && format.extension.starts_with(".json")) {
        warnings.push_back(
            fmt::format("{} has {} events, which may be too large for a viewer. Cut it with "
                        "--from, --to or --min-duration.",
                        arguments.out_path, cut->spans_kept()));
    } else if (cut->spans_kept() == 0 && facts.kept_slow) {
        warnings.push_back(fmt::format(
            R"({} has only the totals: no call of "{}" took {} or more.)", arguments.out_path,
            facts.kept_slow->name, as_time(facts.kept_slow->least_ns)));
    } else if (cut->spans_kept() == 0) {
        warnings.push_back(fmt::format("{} has no events. The trace lasts {}.", arguments.out_path,
                                       unit_for("real_time", static_cast<double>(facts.duration_ns))
                                           .format(static_cast<double>(facts.duration_ns))));
    }
    if (const auto skipped = facts.skipped_events; skipped > 0) {
        warnings.push_back(fmt::format(
            "events not understood, being malformed or of kinds that tare does not read: {}.",
            skipped));
    }
    return {"", exit_ok, warnings};
}

}  // namespace tare::cli
