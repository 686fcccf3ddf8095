#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/commands.hpp"
#include "harness/live/cost/advice.hpp"
#include "harness/live/cost/cost_report.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {

Outcome cost_command(const CostArguments& arguments) {
    CostOptions options = arguments.options;
    std::ranges::copy(arguments.after_dashes, std::back_inserter(options.command));
    if (options.command.empty()) {
        throw std::runtime_error{"tare cost needs a program, as in: tare cost -- ./app"};
    }
    const StatusLine status{""};
    const CostRuns runs = measure_cost(options, cost_variants(arguments.others), StatusLine::show);
    const std::vector<CostRow> rows = cost_rows(runs.variants);
    const std::vector<std::string> warnings{runs.warnings.begin(), runs.warnings.end()};
    const Advice advice = advise(rows);
    const std::string program = fmt::to_string(fmt::join(options.command, " "));
    Outcome outcome =
        is_for_people(arguments.format)
            ? Outcome{render(cost_report(program, rows, warnings), arguments.format)}
            : cli::for_programs(arguments.format, cost_records(rows), warnings,
                                {{"recommended", advice.variant}, {"advice", advice.sentence}});
    if (std::ranges::any_of(rows, [](const CostRow& row) { return !row.failure.empty(); })) {
        outcome.status = exit_failed;
    }
    return outcome;
}

}  // namespace tare::harness
