#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tare/summary.hpp>

#include "harness/exit_status.hpp"
#include "harness/live/live_run.hpp"
#include "harness/report/format.hpp"
#include "profiler/analysis/cut.hpp"
#include "profiler/analysis/slowest.hpp"

/// The commands, apart from their parsing. Each throws std::exception for bad input.

namespace tare::harness {

/// What a command has to say. main() prints it, so nothing is printed for bad input.
struct Outcome {
    std::string output;
    int status = exit_ok;
    /// For standard error, where the output has no place for them.
    std::vector<std::string> warnings{};
};

struct TableArguments {
    std::vector<std::string> paths;
    std::string charts_folder;
    bool shows_detail = false;
    Format format = Format::text;
};
Outcome table_command(const TableArguments& arguments);

struct SummaryArguments {
    std::vector<std::string> paths;
    SummaryOptions options;
    bool has_grouping = false;  ///< If not, several ranks are grouped by rank.
    /// 0 is no limit. If absent, it depends on the format.
    std::optional<std::size_t> limit;
    Format format = Format::text;
};
Outcome summary_command(const SummaryArguments& arguments);
/// Of two paths.
Outcome diff_command(const SummaryArguments& arguments);

struct SlowestArguments {
    /// The traces, and then the name.
    std::vector<std::string> operands;
    detail::SlowestOptions options;
    bool intervals = false;
    Format format = Format::text;
};
Outcome slowest_command(const SlowestArguments& arguments);

struct MergeArguments {
    std::vector<std::string> paths;
    std::string out_path;
    detail::Cut cut;
};
Outcome merge_command(const MergeArguments& arguments);

struct RecordArguments {
    std::string out_path = "trace.tare";
    std::vector<std::string> command;
    std::vector<std::string> after_dashes;  ///< The rest of the command.
};
Outcome record_command(const RecordArguments& arguments);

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
