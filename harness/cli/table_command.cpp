#include <algorithm>
#include <deque>
#include <iterator>
#include <stdexcept>

#include "harness/cli/commands.hpp"
#include "harness/judge/saved_run.hpp"
#include "harness/report/run_charts.hpp"
#include "harness/report/run_records.hpp"
#include "harness/report/run_report.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {
namespace {

void write_charts(const Run& run, const FamilyTables& family, const std::filesystem::path& folder) {
    for (const Group& group : family.groups) {
        const std::string name = file_name_for(group.family + '-' + group.scenario, 200);
        for (const auto& [ending, chart] :
             {std::pair{"-overhead.svg", overhead_chart(run, group)},
              {"-latency.svg", latency_chart(group)},
              {"-error.svg", family.unit == units::profiled_range ? accuracy_chart(group) : ""}}) {
            if (!chart.empty()) {
                write_file(folder / (name + ending), chart);
            }
        }
    }
}

}  // namespace

Outcome table_command(const TableArguments& arguments) {
    if (!arguments.charts_folder.empty() && arguments.paths.size() > 1) {
        throw std::runtime_error{"--charts draws one run. To pool several, give their folder"};
    }
    Outcome outcome;
    std::deque<Run> runs;
    std::vector<std::pair<std::string, Judgement>> judged;
    std::vector<std::string> warnings;
    for (const std::string& path : arguments.paths) {
        const Run& run = runs.emplace_back(read_run(path));
        if (std::ranges::count(run.rows, Status::failed, &Row::status) > 0) {
            outcome.status = exit_failed;
        }
        const Judgement& judgement = judged.emplace_back(path, judge(run)).second;
        if (!arguments.charts_folder.empty()) {
            for (const FamilyTables& family : judgement.families) {
                write_charts(run, family, arguments.charts_folder);
            }
        }
        Report report = make_report(run, judgement,
                                    arguments.shows_detail ? Detail::everything : Detail::answer);
        std::ranges::copy(report.warnings, std::back_inserter(warnings));
        if (arguments.paths.size() > 1) {
            report.heading.insert(report.heading.begin(), "Run " + path);
        }
        outcome.output += outcome.output.empty() ? "" : "\n";
        outcome.output += render(report, arguments.format);
    }
    if (arguments.format == Format::csv) {
        outcome.output = render_csv(make_records(judged));
        outcome.warnings = warnings;
    } else if (arguments.format == Format::json) {
        outcome.output = render_json(make_records(judged), warnings);
    }
    return outcome;
}

}  // namespace tare::harness
