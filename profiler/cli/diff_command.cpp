#include <stdexcept>

#include <fmt/format.h>

#include "profiler/cli/diff_sides.hpp"
#include "profiler/cli/reading_progress.hpp"
#include "profiler/model/summarize.hpp"

namespace tare::cli {

Outcome diff_command(const DiffArguments& arguments) {
    const std::optional<Operands> sides = sides_of(arguments);
    if (!sides) {
        throw std::runtime_error{
            fmt::format("tare diff takes two traces, BEFORE and AFTER, and got {}. For several a "
                        "side, give two folders, or only --before TRACE... --after TRACE...",
                        arguments.paths.size())};
    }
    const ReadingProgress progress;
    const SummaryOptions& options = arguments.options;
    const auto summary_of = [&](const Trace& trace) {
        return detail::summarize_source(detail::source_of(trace), options,
                                        arguments.sorts_by_quantile());
    };
    const DiffSide before = read_side(runs_among(sides->at(0)), arguments, summary_of);
    const DiffSide after = read_side(runs_among(sides->at(1)), arguments, summary_of);
    const DiffReport diff{before, after, options, arguments.most_rows()};
    if (is_for_people(arguments.format)) {
        return {render(diff.for_people(), arguments.format)};
    }
    return for_programs(arguments.format, diff.records(), diff.warnings(), diff.facts());
}

}  // namespace tare::cli
