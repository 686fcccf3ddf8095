#include <tare/analysis.hpp>

#include "harness/cli/commands.hpp"
#include "harness/report/summary_report.hpp"

namespace tare::harness {

Outcome summary_command(const SummaryArguments& arguments) {
    constexpr std::size_t screenful = 50;
    const Summary summary = summarize(load_trace(arguments.path), arguments.options);
    std::size_t limit = arguments.limit.value_or(is_for_people(arguments.format) ? screenful : 0);
    limit = limit > 0 ? limit : summary.rows.size();

    const Report report = make_report(summary, arguments.options, limit);
    if (is_for_people(arguments.format)) {
        return {render(report, arguments.format)};
    }
    const Table records = make_records(summary, arguments.options, limit);
    return {arguments.format == Format::csv
                ? render_csv(records)
                : render_json(records, report.warnings, facts_of(summary))};
}

}  // namespace tare::harness
