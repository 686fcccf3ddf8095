#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tare/summary.hpp>

#include "profiler/analysis/cut.hpp"
#include "profiler/analysis/perf/perf_recording.hpp"
#include "profiler/analysis/slowest.hpp"
#include "profiler/cli/outcome.hpp"
#include "profiler/render/format.hpp"

/// The subcommands on traces, apart from their parsing. Each throws std::exception for bad input.

namespace tare::cli {

struct SummaryArguments {
    std::vector<std::string> paths;
    SummaryOptions options;
    bool has_grouping = false;  ///< If not, several ranks are grouped by rank.
    /// 0 is no limit. If absent, it depends on the format.
    std::optional<std::size_t> limit;
    Format format = Format::text;
    detail::Cut cut;

    /// The most rows to show.
    [[nodiscard]] std::size_t most_rows() const;
    [[nodiscard]] bool sorts_by_quantile() const {
        return options.sort_by == SortBy::p50 || options.sort_by == SortBy::p99;
    }
};

/// The part of a trace that --from and --to select.
Trace part_of(const Trace& trace, const detail::Cut& cut);
Outcome summary_command(const SummaryArguments& arguments);

/// It has two `paths`, or else both of these.
struct DiffArguments : SummaryArguments {
    std::vector<std::string> before;
    std::vector<std::string> after;
};
Outcome diff_command(const DiffArguments& arguments);

/// It may also have a single one of `paths`.
struct ReportArguments : DiffArguments {
    std::string out_path = "report.html";
};
Outcome report_command(const ReportArguments& arguments);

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
    std::optional<detail::SlowRule> keep_slow;
};
/// Throws if the path cannot be written, or is one of the inputs.
void check_output(const std::string& out_path, const std::vector<std::string>& inputs);
Outcome merge_command(const MergeArguments& arguments);

struct RecordArguments {
    std::string out_path = "trace.tare";
    std::vector<std::string> command;
    std::vector<std::string> after_dashes;  ///< The rest of the command.
    bool has_functions = false;
    detail::PerfOptions perf;
};
Outcome record_command(const RecordArguments& arguments);

struct SwitchArguments {
    std::vector<std::string> paths;
};
Outcome pause_command(const SwitchArguments& arguments);
Outcome resume_command(const SwitchArguments& arguments);

}  // namespace tare::cli
