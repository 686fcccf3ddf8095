#include <algorithm>
#include <iterator>

#include "harness/cli/commands.hpp"
#include "harness/report/run_report.hpp"
#include "harness/runs/results.hpp"

namespace tare::harness {

Outcome table_command(const TableArguments& arguments) {
    Outcome outcome;
    std::vector<std::pair<std::string, Judgement>> judged;
    std::vector<std::string> warnings;
    for (const std::string& path : arguments.paths) {
        const Run run = read_run(path);
        if (std::ranges::count(run.rows, Status::failed, &Row::status) > 0) {
            outcome.status = exit_failed;
        }
        Report report = make_report(run, judged.emplace_back(path, judge(run)).second);
        std::ranges::copy(report.warnings, std::back_inserter(warnings));
        if (arguments.paths.size() > 1) {
            report.heading.insert(report.heading.begin(), "Run " + path);
        }
        outcome.output += outcome.output.empty() ? "" : "\n";
        outcome.output += render(report, arguments.format);
    }
    if (arguments.format == Format::csv) {
        outcome.output = render_csv(make_records(judged));
    } else if (arguments.format == Format::json) {
        outcome.output = render_json(make_records(judged), warnings);
    }
    return outcome;
}

}  // namespace tare::harness
