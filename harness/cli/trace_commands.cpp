#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "harness/cli/commands.hpp"
#include "harness/report/summary_report.hpp"
#include "profiler/formats/atomic_file.hpp"
#include "profiler/formats/trace_format.hpp"
#include "profiler/trace/merge.hpp"

namespace tare::harness {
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

}  // namespace

Outcome summary_command(const SummaryArguments& arguments) {
    constexpr std::size_t screenful = 50;
    SummaryOptions options = arguments.options;
    if (arguments.paths.size() > 1 && !arguments.has_grouping) {
        options.group_by = GroupBy::rank;
    }
    const Summary summary = summarize(load_and_merge(arguments.paths).trace, options);
    std::size_t limit = arguments.limit.value_or(is_for_people(arguments.format) ? screenful : 0);
    limit = limit > 0 ? limit : summary.rows.size();

    const Report report = make_report(summary, options, limit);
    if (is_for_people(arguments.format)) {
        return {render(report, arguments.format)};
    }
    const Table records = make_records(summary, options, limit);
    if (arguments.format == Format::csv) {
        return {render_csv(records), exit_ok, report.warnings};
    }
    return {render_json(records, report.warnings, facts_of(summary, options))};
}

Outcome merge_command(const MergeArguments& arguments) {
    detail::format_of(arguments.out_path);
    detail::check_writable(arguments.out_path);
    for (const std::string& path : arguments.paths) {
        if (std::error_code is_new; std::filesystem::equivalent(path, arguments.out_path, is_new)) {
            throw std::runtime_error{
                fmt::format("{} is both an input and the output. Choose another -o.", path)};
        }
    }
    auto [trace, warnings] = load_and_merge(arguments.paths);
    trace.save(arguments.out_path);
    if (const auto skipped = detail::source_of(trace).facts().skipped_events; skipped > 0) {
        warnings.push_back(fmt::format(
            "events left out, being malformed or of kinds that tare does not read: {}.", skipped));
    }
    return {"", exit_ok, warnings};
}

}  // namespace tare::harness
