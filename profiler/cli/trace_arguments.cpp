// The flags and the help of the subcommands on traces.

#include <array>
#include <stdexcept>

#include "profiler/cli/command_line.hpp"
#include "profiler/cli/trace_commands.hpp"
#include "profiler/control/settings.hpp"

namespace tare::cli {
namespace {

constexpr const char* trace_help =
    ".tare files, Chrome traces, plain or gzipped, or SQLite from Nsight Systems or nvprof";

/// An option whose text `parse` turns into `value`, or refuses with std::invalid_argument.
CLI::Option* add_parsed(CLI::App& command, const char* flag, auto& value, auto parse,
                        const char* help) {
    return command.add_option(flag)->description(help)->each(
        [&value, flag, parse](const std::string& text) {
            try {
                value = parse(text);
            } catch (const std::invalid_argument& error) {
                throw std::runtime_error{fmt::format("{} {}: {}", flag, text, error.what())};
            }
        });
}

void add_duration(CLI::App& command, const char* flag, std::int64_t& nanoseconds,
                  const char* help) {
    add_parsed(command, flag, nanoseconds, detail::parse_duration, help)->option_text("TIME");
}

void add_times(CLI::App& command, detail::Cut& cut) {
    add_duration(command, "--from", cut.from_ns,
                 "Leave out what lies before this time, counted from the start");
    add_duration(command, "--to", cut.to_ns, "Leave out what lies after it");
}

/// Returns the two flags.
std::array<CLI::Option*, 2> add_grouping(CLI::App& command, GroupBy& by, const char* help,
                                         const char* tree_help, bool has_functions) {
    std::vector<std::string> words{"name", "shape", "thread", "tree", "rank", "function"};
    words.resize(words.size() - (has_functions ? 0 : 1));
    CLI::Option* const group = add_choice(command, "--group-by", by, words, help);
    return {group, command.add_flag_callback(
                              "--tree", [&by] { by = GroupBy::tree; }, tree_help)
                       ->excludes(group)};
}

CLI::Option* add_raw(CLI::App& command, bool& raw) {
    return command.add_flag("--raw", raw,
                            "Show measured times, with the profiler's own cost left in");
}

void add_correction(CLI::App& command, bool& raw, bool& intervals) {
    command.add_flag("--intervals", intervals, "Show each time both corrected and raw")
        ->excludes(add_raw(command, raw));
}

void add_limit(CLI::App& command, auto& limit, const char* help) {
    command.add_option("--limit", limit, help)->check(CLI::NonNegativeNumber.description(""));
}

void add_summary_options(CLI::App& command, SummaryArguments& arguments, const char* group_help,
                         const char* sort_help) {
    SummaryOptions& options = arguments.options;
    for (CLI::Option* const flag :
         add_grouping(command, options.group_by, group_help, "Show the call tree", true)) {
        flag->each([&arguments](const std::string& /*word*/) { arguments.has_grouping = true; });
    }
    add_choice(command, "--sort", options.sort_by,
               {"name", "calls", "total", "self", "mean", "p50", "p99", "max", "device"},
               sort_help);
    add_times(command, arguments.cut);
    add_correction(command, options.raw, options.intervals);
    add_limit(command, arguments.limit,
              "Rows to show; 0 is all. 50 by default, and all in csv and json");
    add_format(command, arguments.format);
}

void add_summary(CommandLine& line) {
    auto [command, arguments] =
        line.add("summary", "Show where a trace's time went", summary_command);
    command.add_option("TRACE", arguments.paths, trace_help)->required()->take_all();
    add_summary_options(command, arguments, "rank, if there are several traces", "");
    command.footer(
        "Examples:\n  tare summary trace.json --group-by shape --sort total\n  tare summary "
        "rank*.json");
}

void add_sides(CLI::App& command, DiffArguments& arguments) {
    CLI::Option* const before =
        command.add_option("--before", arguments.before, "In place of BEFORE: several runs");
    CLI::Option* const after =
        command.add_option("--after", arguments.after, "In place of AFTER: several runs");
    before->take_all()->needs(after)->option_text("TRACE...");
    after->take_all()->needs(before)->option_text("TRACE...");
}

void add_diff(CommandLine& line) {
    auto [command, arguments] = line.add(
        "diff", "Show which names' calls and times changed between two traces", diff_command);
    command
        .add_option("TRACE", arguments.paths,
                    "BEFORE and AFTER: each a trace, or a folder with a trace of each run")
        ->take_all();
    add_sides(command, arguments);
    add_summary_options(command, arguments, "", "The figure whose largest change comes first");
    command.footer(
        "Examples:\n  tare diff before.tare after.tare --tree\n  tare diff --before old*.tare "
        "--after new*.tare");
}

void add_report(CommandLine& line) {
    auto [command, arguments] =
        line.add("report", "Write one web page about a trace, or about what changed between two",
                 report_command);
    command.add_option("TRACE", arguments.paths, "One trace, or BEFORE and AFTER as for tare diff")
        ->take_all();
    command.add_option("-o,--output", arguments.out_path, "The page, which needs no other file")
        ->option_text("PAGE [report.html]");
    add_sides(command, arguments);
    add_times(command, arguments.cut);
    add_raw(command, arguments.options.raw);
    arguments.limit = 500;
    add_limit(command, arguments.limit, "Rows in its table; 0 is all. 500 by default");
    command.footer(
        "Examples:\n  tare report run.tare -o report.html\n  tare report before.tare after.tare -o "
        "change.html");
}

void add_slowest(CommandLine& line) {
    auto [command, arguments] = line.add(
        "slowest", "List the slowest calls of one name, and what took their time", slowest_command);
    command
        .add_option("OPERAND", arguments.operands,
                    "TRACE, or several as for tare summary, and then NAME")
        ->required()
        ->take_all();
    add_grouping(command, arguments.options.group_by, "Keep only the slowest call of each group",
                 "Group by the calls around it", false);
    add_choice(command, "--sort", arguments.options.sort_by, {"total", "self", "device"});
    add_correction(command, arguments.options.raw, arguments.intervals);
    add_limit(command, arguments.options.limit, "Calls to show; 0 is all. 10 by default");
    add_format(command, arguments.format);
    command.footer("Example: tare slowest run.tare parse --limit 3");
}

void add_merge(CommandLine& line) {
    auto [command, arguments] =
        line.add("merge", "Join traces into one timeline, or convert or cut one", merge_command);
    command.add_option("TRACE", arguments.paths, trace_help)->required()->take_all();
    add_text(command, "-o,--output", arguments.out_path, "OUT",
             "A .tare, .json, .json.gz, .folded or .pb.gz file")
        ->required();
    add_times(command, arguments.cut);
    add_duration(command, "--min-duration", arguments.cut.least_ns, "Leave out shorter ranges");
    add_parsed(command, "--keep-slow", arguments.keep_slow, detail::parse_slow_rule,
               "Keep only the calls of NAME that took TIME or more, and the totals of all")
        ->option_text("NAME:TIME");
    command.footer(
        "Examples:\n  tare merge rank*.json -o job.json\n  tare merge run.tare -o part.json "
        "--from 2s --to 3s --min-duration 1us\n  tare merge run.tare -o slow.tare --keep-slow "
        "request:20ms");
}

void add_record(CommandLine& line) {
    auto [command, arguments] = line.add(
        "record", "Run a program that has NVTX's ranges or tare's, and save them as a trace",
        record_command);
    line.pass_on(command, arguments.after_dashes);
    command
        .add_option("-o,--output", arguments.out_path,
                    "A .tare, .json, .json.gz, .folded or .pb.gz file; %r is the rank")
        ->option_text("TRACE [trace.tare]");
    CLI::Option* const functions =
        command.add_flag("--functions", arguments.has_functions,
                         "Also sample its native functions, with perf. It needs no range");
    command
        .add_option("--frequency", arguments.perf.frequency,
                    "perf's samples in a second of CPU time")
        ->check(CLI::Range(1U, 100'000U).description(""))
        ->needs(functions)
        ->option_text("N [1999]");
    command
        .add_option("--call-graph", arguments.perf.call_graph,
                    "How perf unwinds. fp writes far less, but needs frame pointers")
        ->needs(functions)
        ->option_text("dwarf|fp|lbr [dwarf]");
    command.add_option("COMMAND", arguments.command, "The program, and after -- its arguments too")
        ->take_all();
    command.footer(
        "Example: tare record -o run.tare -- ./app --its-flag\nIt exits as the program did.");
}

void add_switch(CommandLine& line, const char* name, const char* help,
                Outcome (*run_it)(const SwitchArguments&)) {
    auto [command, arguments] = line.add(name, help, run_it);
    command
        .add_option("TRACE", arguments.paths, "The name that TARE_TRACE or tare record was given")
        ->required()
        ->take_all();
    command.footer(
        "Example:\n  TARE_TRACE=run.tare TARE_PAUSED=1 ./server &\n  tare resume run.tare; sleep "
        "10; tare pause run.tare");
}

}  // namespace

void add_trace_commands(CommandLine& line) {
    add_record(line);
    add_switch(line, "pause", "Switch a running program's recording off", pause_command);
    add_switch(line, "resume", "Switch it on", resume_command);
    add_summary(line);
    add_diff(line);
    add_slowest(line);
    add_report(line);
    add_merge(line);
}

}  // namespace tare::cli
