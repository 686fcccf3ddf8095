#pragma once

#include <string>
#include <vector>

#include "harness/live/command.hpp"
#include "harness/live/cost/cost_run.hpp"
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

/// The flags that go with --exec. Each of these is given once for all commands, or once for each.
struct ExecArguments {
    std::vector<std::string> preparations;
    std::vector<std::string> folders;

    /// Throws std::runtime_error for any other count.
    [[nodiscard]] std::vector<ShellLine> lines_of(const std::vector<std::string>& commands) const;
};

struct CompareArguments {
    /// One run, or two sides.
    std::vector<std::string> operands;
    /// The sides are benchmark programs, or else any commands.
    bool is_live = false;
    bool is_exec = false;
    ExecArguments exec;
    /// Of the commands' row.
    std::string name;
    bool explains = false;
    bool is_strict = false;
    std::string against;
    std::string budgets_path;
    CompareOptions options;
    LiveOptions live;
    Format format = Format::text;
};
Outcome compare_command(const CompareArguments& arguments);

struct CostArguments {
    CostOptions options;
    /// The rest of options.command.
    std::vector<std::string> after_dashes;
    /// Each is NAME=PREFIX.
    std::vector<std::string> others;
    Format format = Format::text;
};
Outcome cost_command(const CostArguments& arguments);

/// Each of the history commands takes some of these.
struct HistoryArguments {
    std::string folder;
    std::string run;
    /// In place of `run`: commands to measure now, and what their series are called.
    std::vector<std::string> commands;
    std::vector<std::string> names;
    ExecArguments exec;
    TimeLimits limits;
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
