#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include <tare/analysis.hpp>

#include "profiler/cli/reading_progress.hpp"
#include "profiler/cli/trace_commands.hpp"
#include "profiler/model/summarize.hpp"
#include "profiler/report/diff_report.hpp"
#include "profiler/report/summary_report.hpp"

namespace tare::cli {
namespace {

std::vector<std::string> traces_in(const std::string& folder) {
    const std::set<std::string> extensions{".tare", ".json", ".gz", ".sqlite", ".nvvp"};
    std::set<std::string> traces;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator{folder}) {
        std::string extension = path.extension();
        std::ranges::transform(extension, extension.begin(),
                               [](unsigned char letter) { return std::tolower(letter); });
        if (extensions.contains(extension) && !path.filename().string().starts_with('.')) {
            traces.insert(path);
        }
    }
    if (traces.empty()) {
        throw std::runtime_error{fmt::format(
            "{}: the folder holds no trace that ends in .tare, .json, .gz, .sqlite or .nvvp.",
            folder)};
    }
    return {traces.begin(), traces.end()};
}

/// Each operand is a trace, or a folder of them. A run that came twice would pass for agreement.
std::vector<std::string> runs_among(const std::vector<std::string>& operands) {
    std::vector<std::string> runs;
    std::set<std::filesystem::path> seen;
    for (const std::string& operand : operands) {
        std::error_code unknown;
        for (const std::string& path : std::filesystem::is_directory(operand, unknown)
                                           ? traces_in(operand)
                                           : std::vector{operand}) {
            if (!seen.insert(std::filesystem::weakly_canonical(path, unknown)).second) {
                throw std::runtime_error{fmt::format("{} is given twice on one side.", path)};
            }
            runs.push_back(path);
        }
    }
    return runs;
}

DiffSide read_side(const std::vector<std::string>& operands, const SummaryArguments& arguments) {
    const SummaryOptions& options = arguments.options;
    const std::vector<std::string> paths = runs_among(operands);
    const bool needs_quantiles = options.sort_by == SortBy::p50 || options.sort_by == SortBy::p99;
    std::vector<std::string> warnings;
    const auto summary_of = [&](std::size_t run) {
        Summary summary = detail::summarize_source(
            detail::source_of(part_of(load_trace(paths[run]), arguments.cut)), options,
            needs_quantiles);
        if (needs_quantiles && summary.keeps_only_slow_calls) {
            throw std::runtime_error{fmt::format(
                "{} has only its slow calls, and so no quantiles to sort by.", paths[run])};
        }
        for (const std::string& warning : warnings_of(summary)) {
            if (std::ranges::none_of(warnings, [&](const std::string& earlier) {
                    return earlier.ends_with(warning);
                })) {
                warnings.push_back(paths.size() > 1 ? paths[run] + ": " + warning : warning);
            }
        }
        return summary;
    };
    detail::MeanSummary mean = detail::mean_summary(paths.size(), summary_of, options);
    return {std::move(mean), std::move(warnings)};
}

}  // namespace

Outcome diff_command(const DiffArguments& arguments) {
    const bool has_flags = !arguments.before.empty() && !arguments.after.empty();
    if (arguments.paths.size() != (has_flags ? 0 : 2)) {
        throw std::runtime_error{
            fmt::format("tare diff takes two traces, BEFORE and AFTER, and got {}. For several a "
                        "side, give two "
                        "folders, or only --before TRACE... --after TRACE...",
                        arguments.paths.size())};
    }
    const ReadingProgress progress;
    const SummaryOptions& options = arguments.options;
    const DiffSide before =
        read_side(has_flags ? arguments.before : std::vector{arguments.paths[0]}, arguments);
    const DiffSide after =
        read_side(has_flags ? arguments.after : std::vector{arguments.paths[1]}, arguments);
    const DiffReport diff{before, after, options, arguments.most_rows()};
    if (is_for_people(arguments.format)) {
        return {render(diff.for_people(), arguments.format)};
    }
    return for_programs(arguments.format, diff.records(), diff.warnings(), diff.facts());
}

}  // namespace tare::cli
