#pragma once

#include <string>
#include <vector>

#include "harness/live/live_run.hpp"
#include "profiler/cli/outcome.hpp"
#include "profiler/render/format.hpp"

/// The subcommands on benchmarks, apart from their parsing. Each throws std::exception for bad
/// input.

namespace tare::harness {

using cli::Outcome;

struct TableArguments {
    std::vector<std::string> paths;
    std::string charts_folder;
    bool shows_detail = false;
    Format format = Format::text;
};
Outcome table_command(const TableArguments& arguments);

struct CompareArguments {
    /// One run, or two sides.
    std::vector<std::string> operands;
    bool is_live = false;
    bool explains = false;
    bool is_strict = false;
    std::string against;
    std::string budgets_path;
    CompareOptions options;
    LiveOptions live;
    Format format = Format::text;
};
Outcome compare_command(const CompareArguments& arguments);

/// Each of the history commands takes some of these.
struct HistoryArguments {
    std::string folder;
    std::string run;
    std::string commit;
    std::string date;
    std::string name;
    std::string reason;
    std::string out_folder;
    std::string repository;
    std::string budgets_path;
    double threshold = 0.03;
    Format format = Format::text;
};
Outcome history_add_command(const HistoryArguments& arguments);
Outcome history_check_command(const HistoryArguments& arguments);
Outcome history_accept_command(const HistoryArguments& arguments);
Outcome history_report_command(const HistoryArguments& arguments);

}  // namespace tare::harness
