#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tare/analysis.hpp>

#include "profiler/base/atomic_file.hpp"
#include "profiler/cli/diff_sides.hpp"
#include "profiler/cli/reading_progress.hpp"
#include "profiler/cli/trace_commands.hpp"
#include "profiler/control/trace_format.hpp"
#include "profiler/report/page/report_page.hpp"

namespace tare::cli {
namespace {

/// Narrower frames show only under a zoom of thousands of times.
constexpr std::size_t most_page_frames = 15'000;

SummaryOptions options_for_page(const ReportArguments& arguments) {
    SummaryOptions options = arguments.options;
    options.most_rows = arguments.most_rows();
    return options;
}

std::string page_of_run(const ReportArguments& arguments) {
    check_output(arguments.out_path, arguments.paths);
    const std::string& path = arguments.paths.front();
    const Trace trace = part_of(load_trace(path), arguments.cut);
    SummaryOptions options = options_for_page(arguments);
    detail::Survey run = detail::survey_of(detail::source_of(trace), options);
    // A program with no range at all gets its flat profile.
    if (run.summary.rows.empty() && run.summary.has_functions) {
        options.group_by = GroupBy::function;
        run.summary = summarize(trace, options);
    }
    detail::FlameGraph flame;
    flame.add(run, 0, 1, most_page_frames);
    std::vector<detail::Frame> frames = flame.take_widest(most_page_frames);
    const detail::Overview overview = overview_of(detail::source_of(trace), run);
    return report_page({path, path, run, overview, options, nullptr, flame, std::move(frames)});
}

std::string page_of_difference(const ReportArguments& arguments, const Operands& operands) {
    const SummaryOptions options = options_for_page(arguments);
    const Operands runs{runs_among(operands[0]), runs_among(operands[1])};
    for (const std::vector<std::string>& paths : runs) {
        check_output(arguments.out_path, paths);
    }
    detail::FlameGraph flame;
    // Of the latest run.
    std::optional<Trace> trace;
    detail::Survey run;
    const auto read = [&](std::size_t side) {
        const std::vector<std::string>& paths = runs.at(side);
        return read_side(paths, arguments, [&](const Trace& loaded) {
            trace = loaded;
            run = {};
            run = detail::survey_of(detail::source_of(loaded), arguments.options);
            flame.add(run, side, 1 / static_cast<double>(paths.size()));
            // The difference needs every row, and the page only the first.
            std::vector<SummaryRow> rows = std::exchange(run.summary.rows, {});
            Summary whole = run.summary;
            const std::span shown = std::span{rows}.first(std::min(rows.size(), options.most_rows));
            run.summary.rows.assign(shown.begin(), shown.end());
            whole.rows = std::move(rows);
            return whole;
        });
    };
    const DiffSide before = read(0);
    const DiffSide after = read(1);
    std::vector<detail::Frame> frames = flame.take_widest(most_page_frames);
    const DiffReport difference{before, after, arguments.options, options.most_rows};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): each side has a run.
    const detail::Overview overview = overview_of(detail::source_of(*trace), run);
    return report_page({fmt::format("Before: {}. After: {}.", fmt::join(operands[0], " "),
                                    fmt::join(operands[1], " ")),
                        runs[1].back(), run, overview, options, &difference, flame,
                        std::move(frames)});
}

}  // namespace

Outcome report_command(const ReportArguments& arguments) {
    const bool is_of_one_run = arguments.paths.size() == 1 && arguments.before.empty();
    const std::optional<Operands> sides = sides_of(arguments);
    if (!is_of_one_run && !sides) {
        throw std::runtime_error{fmt::format(
            "tare report takes one trace, or BEFORE and AFTER, and got {}. To see several ranks "
            "together, join them first: tare merge rank*.tare -o job.tare",
            arguments.paths.size())};
    }
    if (detail::find_format(arguments.out_path)) {
        throw std::runtime_error{fmt::format(
            "{} is the name of a trace, and tare report writes a web page. Choose a name that ends "
            "in .html, or convert the trace with tare merge.",
            arguments.out_path)};
    }
    const ReadingProgress progress;
    const std::string page = sides ? page_of_difference(arguments, *sides) : page_of_run(arguments);
    detail::AtomicFile file{arguments.out_path};
    file.write(page);
    file.commit();
    return {};
}

}  // namespace tare::cli
