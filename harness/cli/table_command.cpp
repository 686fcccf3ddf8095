#include <algorithm>
#include <memory>
#include <vector>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.hpp"
#include "harness/report/markdown.hpp"
#include "harness/report/records.hpp"
#include "harness/report/run_report.hpp"
#include "harness/report/text.hpp"
#include "harness/runs/run_reader.hpp"

namespace tare::harness {
namespace {

struct TableArguments {
    std::vector<std::string> paths;
    std::string format = "text";
};

Outcome tabulate(const TableArguments& arguments) {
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
        outcome.output += arguments.format == "markdown"
                              ? render_markdown(report)
                              : render_text(report, terminal_wants_colour());
    }
    if (arguments.format == "csv") {
        outcome.output = render_csv(make_records(judged));
    } else if (arguments.format == "json") {
        outcome.output = render_json(make_records(judged), warnings);
    }
    return outcome;
}

}  // namespace

void add_table_command(CLI::App& app, Outcome& outcome) {
    const auto arguments = std::make_shared<TableArguments>();
    CLI::App* const command = app.add_subcommand("table", "Print the tables of saved runs");
    command->add_option("RUN", arguments->paths, "JSON from bench_profiler --benchmark_out=RUN")
        ->required();
    command->add_option("--format", arguments->format, "csv and json hold every counter, unrounded")
        ->check(CLI::IsMember({"text", "markdown", "csv", "json"}))
        ->capture_default_str();
    command->footer("Example: tare table results/reference.json --format markdown");
    command->callback([arguments, &outcome] { outcome = tabulate(*arguments); });
}

}  // namespace tare::harness
