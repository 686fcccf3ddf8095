#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <set>
#include <stdexcept>

#include "harness/cli/commands.hpp"
#include "harness/judge/judgement.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/ties.hpp"
#include "harness/report/run_report.hpp"
#include "harness/system/files.hpp"
#include "profiler/render/fields.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {
namespace {

struct RowOfRun {
    const std::string* run;
    const MarkedRow* marked;
    const Row* row;
};

Estimate floor_ratio_of(const Row& row) {
    return floor_ratio_interval(row.overhead, row.counters, row[counter::floor_ns]);
}

Fields<RowOfRun> fields_for(const std::set<std::string>& counters) {
    using Item = const RowOfRun&;
    Fields<RowOfRun> fields{
        {"run", [](Item item) { return *item.run; }},
        {"name", [](Item item) { return short_name(item.row->name); }},
        {"family", [](Item item) { return item.row->family; }},
        {"variant", [](Item item) { return item.row->variant; }},
        {"scenario", [](Item item) { return item.row->scenario; }},
        {"status",
         [](Item item) {
             constexpr std::array statuses{"measured", "failed", "unavailable"};
             return std::string{statuses.at(static_cast<std::size_t>(item.row->status))};
         }},
        {"reason", [](Item item) { return item.row->reason; }},
        {"within_noise",
         [](Item item) {
             return item.row->is_measured() ? Cell{item.marked->ties_with_baseline()} : Cell{};
         }},
        {"real_time_ns", [](Item item) { return item.row->real_time_ns; }}};
    for (const std::string& name : counters) {
        fields.push_back({name, [&name](Item item) { return (*item.row)[Counter{name.c_str()}]; }});
    }
    fields.push_back({"ties", [](Item item) { return item.marked->ties; }});
    fields.push_back({"floor_ratio_lo", [](Item item) { return floor_ratio_of(*item.row).low; }});
    fields.push_back({"floor_ratio_hi", [](Item item) { return floor_ratio_of(*item.row).high; }});
    return fields;
}

/// Every row of several runs, each with the name of its run, as one table with every counter.
Table records_of_runs(const std::vector<std::pair<std::string, Judgement>>& runs) {
    std::vector<RowOfRun> items;
    for (const auto& [source, judgement] : runs) {
        for (const FamilyTables& family : judgement.families) {
            for (const Group& group : family.groups) {
                for (const MarkedRow& marked : group.rows) {
                    items.push_back({&source, &marked, marked.row});
                }
            }
        }
    }
    std::set<std::string> counters;
    for (const RowOfRun& item : items) {
        for (const auto& [name, value] : item.row->counters) {
            counters.insert(name);
        }
    }
    return table_for_programs(fields_for(counters), pointers_to(items));
}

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
        outcome.output = render_csv(records_of_runs(judged));
        outcome.warnings = warnings;
    } else if (arguments.format == Format::json) {
        outcome.output = render_json(records_of_runs(judged), warnings);
    }
    return outcome;
}

}  // namespace tare::harness
