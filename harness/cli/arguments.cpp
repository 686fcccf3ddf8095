// The flags and the help of the subcommands on benchmarks.

#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "harness/cli/commands.hpp"
#include "profiler/cli/command_line.hpp"

namespace tare::harness {
namespace {

using cli::add_format;
using cli::add_text;
using cli::CommandLine;

/// "5%", or "0.05". A bare 1 or more can only mean percent.
double share_of(const std::string& flag, const std::string& text) {
    double value = 0;
    const char* const end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || !std::isfinite(value) || value < 0) {
        throw std::runtime_error{fmt::format("{} {}: expected a share such as 5%", flag, text)};
    }
    return text.ends_with('%') || value >= 1 ? value / 100 : value;
}

/// `Share` is a double, or an optional one whose default the help must give.
template <class Share>
void add_share(CLI::App& command, const char* flag, Share& value, const char* help) {
    const std::optional<double> usual = value;
    command.add_option(flag)
        ->description(help)
        ->each([&value, flag](const std::string& text) { value = share_of(flag, text); })
        ->option_text(usual ? fmt::format("SHARE [{:g}%]", 100 * *usual) : "SHARE");
}

/// Returns the two flags.
std::array<CLI::Option*, 2> add_limits(CLI::App& command, TimeLimits& limits,
                                       const char* budget_help) {
    const auto add = [&](const char* flag, std::optional<double>& seconds, const char* help) {
        return command.add_option(flag, seconds, help)
            ->check(CLI::Number)
            ->check(CLI::Range(0.001, 86400.0))
            ->option_text("SECONDS");
    };
    return {add("--budget", limits.budget_seconds, budget_help),
            add("--timeout", limits.timeout_seconds, "A run that takes longer is taken to hang")};
}

/// A flag that may be given several times, with one value each time.
CLI::Option* add_repeatable(CLI::App& command, const char* flag, std::vector<std::string>& values,
                            const char* kind, const char* help) {
    return command.add_option(flag)
        ->description(help)
        ->each([&values](const std::string& value) { values.push_back(value); })
        ->take_all()
        ->option_text(kind);
}

constexpr const char* prepare_help = "Runs before each run, and is not timed";

void add_exec_flags(CLI::App& command, ExecArguments& arguments, CLI::Option* exec) {
    add_repeatable(command, "--prepare", arguments.preparations, "COMMAND", prepare_help)
        ->needs(exec);
    add_repeatable(command, "--in", arguments.folders, "DIR",
                   "Where to run. Give this and --prepare once, or once for each command")
        ->needs(exec);
}

void add_table(CommandLine& line) {
    auto [command, arguments] = line.add("table", "Print the tables of saved runs", table_command);
    command.add_option("RUN", arguments.paths, "JSON from bench_profiler --benchmark_out=RUN")
        ->required()
        ->take_all();
    add_format(command, arguments.format);
    command.add_flag("--detail", arguments.shows_detail, "Every table, with every column");
    command
        .add_option("--charts", arguments.charts_folder,
                    "Also draw each table's overhead and latency there, as SVG")
        ->option_text("DIR");
    command.footer("Example: tare table results/reference.json --format markdown");
}

void add_compare(CommandLine& line) {
    auto [command, arguments] = line.add(
        "compare", "Compare two builds, two commands, two saved runs, or the variants of one run",
        compare_command);
    command
        .add_option("OPERAND", arguments.operands,
                    "BASE and NEW, or one RUN: Google Benchmark's JSON or CSV, or folders of them")
        ->required()
        ->take_all();
    line.pass_on(command, arguments.live.arguments, "--run");
    CLI::Option* const run =
        command.add_flag("--run", arguments.is_live, "BASE and NEW are programs, to run by turns")
            ->option_text(" ");
    command
        .add_option("--filter,--benchmark_filter", arguments.live.filter, "Which benchmarks to run")
        ->needs(run)
        ->option_text("REGEX");
    CLI::Option* const exec =
        command.add_flag("--exec", arguments.is_exec, "BASE and NEW are any shell commands")
            ->excludes(run)
            ->option_text(" ");
    add_exec_flags(command, arguments.exec, exec);
    command
        .add_option("--name", arguments.name, "What the commands' row is called; by default NEW")
        ->needs(exec)
        ->option_text("NAME");
    add_limits(command, arguments.live.limits,
               "Time to run for; by default 2 s a benchmark, and at least 10 s");
    command.add_flag("--no-instructions", arguments.live.skips_instructions,
                     "Do not count instructions under Valgrind afterwards");
    command.add_flag("--explain", arguments.explains,
                     "List the functions whose instructions changed most, by Valgrind");
    command
        .add_flag("--strict", arguments.is_strict,
                  "Also exit 1 if a row was removed, not run or not comparable")
        ->option_text(" ");
    add_share(command, "--threshold", arguments.options.threshold,
              "Ignore smaller changes: 5% or 0.05");
    add_share(command, "--noise", arguments.options.noise,
              "Drift to assume where there are too few processes; 20% for saved runs");
    CLI::Option* const metric =
        command
            .add_option("--metric", arguments.options.metric,
                        "real_time, cpu_time or a counter, such as a command's peak_bytes")
            ->option_text("NAME");
    const auto add_direction = [&](const char* name, bool is_higher, const char* help) {
        const auto set = [&options = arguments.options, is_higher] {
            options.higher_is_better = is_higher;
        };
        return command.add_flag_callback(name, set, help)->needs(metric)->option_text(" ");
    };
    CLI::Option* const higher =
        add_direction("--higher-is-better", true, "The metric is a rate, like *_per_second");
    add_direction("--lower-is-better", false, "The metric is a cost, like a time")
        ->excludes(higher);
    command
        .add_option("--against", arguments.against,
                    "With one RUN: the variant to compare the others with")
        ->option_text("VARIANT");
    command.add_option("--budgets", arguments.budgets_path, "Limits that NEW, or RUN, must keep")
        ->option_text("FILE");
    add_format(command, arguments.format);
    command.footer(
        "Examples:\n"
        "  tare compare --run old/bench new/bench --filter clock [-- their own flags]\n"
        "  tare compare --exec 'old/app input' 'new/app input' --explain\n"
        "  tare compare base.json new.json\n"
        "  tare compare results/reference.json --against tsc");
}

void add_cost(CommandLine& line) {
    auto [command, arguments] =
        line.add("cost", "Measure what each way of profiling costs a program, and how right it is",
                 cost_command);
    line.pass_on(command, arguments.after_dashes);
    command
        .add_option("COMMAND", arguments.options.command,
                    "The program, and after -- its arguments too")
        ->take_all();
    add_repeatable(command, "--with", arguments.others, "NAME=PREFIX",
                   "Adds a row for another profiler, whose command goes before the program");
    add_text(command, "--prepare", arguments.options.preparation, "COMMAND", prepare_help);
    add_limits(command, arguments.options.limits,
               "Time to run for; by default up to 45 s, and at least three rounds");
    add_format(command, arguments.format);
    command.footer(
        "Examples:\n"
        "  tare cost -- ./app --its-flag\n"
        "  tare cost --with perf='perf record -g -o $TMPDIR/perf.data --' -- ./app");
}

void add_history(CommandLine& line) {
    CLI::App& history = *line.root().add_subcommand(
        "history", "Keep nightly runs, find what changed in them, and draw them");
    history.require_subcommand(1);
    const auto add_one = [&](const char* name, const char* help,
                             Outcome (*run_it)(const HistoryArguments&), const char* example) {
        const auto made = line.add(name, help, run_it, &history);
        add_text(made.first, "--dir", made.second.folder, "DIR", "The history's folder")
            ->required();
        if (run_it != history_add_command) {
            add_share(made.first, "--threshold", made.second.threshold,
                      "Ignore smaller changes: 5% or 0.05");
        }
        made.first.footer(fmt::format("Example: tare history {} --dir history {}", name, example));
        return made;
    };
    auto [adding, run] =
        add_one("add", "Store a run", history_add_command, "run.json --commit 1a2b3c4");
    adding.add_option("RUN", run.run,
                      "Google Benchmark's JSON or CSV, or a folder with one for each process");
    CLI::Option* const exec = add_repeatable(adding, "--exec", run.commands, "COMMAND",
                                             "In place of RUN: a shell command to time now");
    add_repeatable(adding, "--name", run.names, "NAME",
                   "What each command's series is called; by default its text")
        ->needs(exec);
    add_exec_flags(adding, run.exec, exec);
    for (CLI::Option* const limit :
         add_limits(adding, run.limits, "Time to run for; by default 10 s a command")) {
        limit->needs(exec);
    }
    add_text(adding, "--commit", run.commit, "SHA", "By default, the commit that the run names");
    add_text(adding, "--date", run.date, "ISO",
             "The date of a commit that is new to the history. By default, the run's date");

    auto [checking, check] =
        add_one("check", "Find what changed, and exit 1 for an open regression or a broken budget",
                history_check_command, "--format json");
    add_format(checking, check.format);
    const char* const budgets_help = "Limits that the newest run must keep";
    add_text(checking, "--budgets", check.budgets_path, "FILE", budgets_help);

    auto [accepting, accept] = add_one("accept", "Let a regression stand", history_accept_command,
                                       "--commit 1a2b3c4 --reason 'Needed for fork safety'");
    accepting.add_option("NAME", accept.name,
                         "The series. By default, all that the commit made worse");
    add_text(accepting, "--commit", accept.commit, "SHA", "The first affected commit")->required();
    add_text(accepting, "--reason", accept.reason, "TEXT", "Why it may stay")->required();

    auto [reporting, report] = add_one("report", "Write the dashboard, a static site",
                                       history_report_command, "--out site");
    add_text(reporting, "--out", report.out_folder, "DIR", "The site's folder")->required();
    add_text(reporting, "--repository", report.repository, "URL",
             "Link changes to their commits there");
    add_text(reporting, "--budgets", report.budgets_path, "FILE", budgets_help);
}

[[maybe_unused]] const auto registered = cli::add_benchmark_commands = [](CommandLine& line) {
    add_table(line);
    add_cost(line);
    add_compare(line);
    add_history(line);
};

}  // namespace
}  // namespace tare::harness
