// The only file that includes CLI11, which is slow to compile.

#include "harness/cli/arguments.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::harness {
namespace {

constexpr const char* trace_help =
    ".tare files, Chrome traces, plain or gzipped, or SQLite from Nsight Systems or nvprof";

/// `words` are in the order of the enumeration.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const char* flag, Enum& value,
                        const std::vector<std::string>& words, const char* help = "") {
    const auto set = [&value, words](const std::string& word) {
        value = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
    };
    return command.add_option(flag)
        ->description(help)
        ->check(CLI::IsMember(words))
        ->each(set)
        ->option_text(fmt::format("{} [{}]", fmt::join(words, "|"),
                                  words.at(static_cast<std::size_t>(value))));
}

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

void add_duration(CLI::App& command, const char* flag, std::int64_t& nanoseconds,
                  const char* help) {
    const auto parse = [&nanoseconds, flag](std::string text) {
        const std::map<std::string, double> units{{"ns", 1},     {"us", 1e3},  {"µs", 1e3},
                                                  {"μs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                                                  {"min", 6e10}, {"h", 3.6e12}};
        const std::string given = text;
        std::erase(text = CLI::detail::to_lower(text), ' ');
        double number = -1;
        const auto unit =
            units.find(std::from_chars(text.data(), text.data() + text.size(), number).ptr);
        const double value = unit != units.end() ? number * unit->second : number == 0 ? 0 : -1;
        if (const bool fits = value >= 0 && value < 9e18; !fits) {
            throw std::runtime_error{fmt::format(
                "{} {}: expected a time with its unit, such as 2s, 1.5ms, 10us or 200ns", flag,
                given)};
        }
        nanoseconds = std::llround(value);
    };
    command.add_option(flag)->description(help)->each(parse)->option_text("TIME");
}

CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value, const char* kind,
                      const char* help) {
    return command.add_option(flag, value, help)->type_name(kind);
}

void add_format(CLI::App& command, Format& format) {
    add_choice(command, "--format", format, {"text", "markdown", "csv", "json"},
               "csv and json are unrounded");
}

/// Returns the two flags.
std::array<CLI::Option*, 2> add_grouping(CLI::App& command, GroupBy& by, const char* help,
                                         const char* tree_help) {
    CLI::Option* const group =
        add_choice(command, "--group-by", by, {"name", "shape", "thread", "tree", "rank"}, help);
    return {group, command.add_flag_callback(
                              "--tree", [&by] { by = GroupBy::tree; }, tree_help)
                       ->excludes(group)};
}

void add_correction(CLI::App& command, bool& raw, bool& intervals) {
    command.add_flag("--intervals", intervals, "Show each time both corrected and raw")
        ->excludes(command.add_flag(
            "--raw", raw, "Show the clock's times, with the profiler's own cost left in"));
}

void add_limit(CLI::App& command, auto& limit, const char* help) {
    command.add_option("--limit", limit, help)->check(CLI::NonNegativeNumber.description(""));
}

void add_summary_options(CLI::App& command, SummaryArguments& arguments, const char* group_help,
                         const char* sort_help) {
    SummaryOptions& options = arguments.options;
    for (CLI::Option* const flag :
         add_grouping(command, options.group_by, group_help, "Show the call tree")) {
        flag->each([&arguments](const std::string& /*word*/) { arguments.has_grouping = true; });
    }
    add_choice(command, "--sort", options.sort_by,
               {"name", "calls", "total", "self", "mean", "p50", "p99", "max", "device"},
               sort_help);
    add_correction(command, options.raw, options.intervals);
    add_limit(command, arguments.limit,
              "Rows to show; 0 is all. 50 by default, and all in csv and json");
    add_format(command, arguments.format);
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "tare " TARE_VERSION);
        app_.require_subcommand(0, 1);
        app_.option_defaults()->take_last();
        app_.footer(
            "Examples:\n  tare record -- ./app\n  tare summary trace.tare\n  tare "
            "compare --run old/bench new/bench\n  tare compare --help\n\n"
            "Exit status: 0 if all is well; 1 for a regression, a failed benchmark or a\nbroken "
            "budget; 2 for bad input or usage.");
        add_table();
        add_compare();
        add_history();
        add_summary();
        add_diff();
        add_slowest();
        add_merge();
        add_record();
    }

    Outcome run(int argc, char** argv) {
        try {
            app_.parse(split_off_passed_on(argc, argv), argv);
        } catch (const CLI::Success& help) {
            return {"", app_.exit(help)};
        } catch (const CLI::ParseError& error) {
            throw std::runtime_error{fmt::format("{}. See tare --help.", error.what())};
        }
        if (app_.get_subcommands().empty()) {
            fmt::print(stderr, "{}", app_.help());
            return {"", exit_bad_input};
        }
        return outcome_;
    }

private:
    /// Keeps what follows "--" for the programs that are run, and returns how much is left to
    /// parse.
    int split_off_passed_on(int argc, char** argv) {
        const std::vector<std::string> words{argv, argv + argc};
        const auto mark = std::ranges::find(words, "--");
        const bool records = argc > 1 && words[1] == "record";
        if (mark == words.end() || (!records && std::find(words.begin(), mark, "--run") == mark)) {
            return argc;
        }
        (records ? recorded_ : passed_on_)->assign(mark + 1, words.end());
        return static_cast<int>(mark - words.begin());
    }

    template <class Arguments>
    std::pair<CLI::App&, Arguments&> add(CLI::App& parent, const char* name, const char* help,
                                         Outcome (*run_it)(const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        CLI::App* const command = parent.add_subcommand(name, help);
        command->callback([this, arguments, run_it] { outcome_ = run_it(*arguments); });
        return {*command, *arguments};
    }

    void add_table() {
        auto [command, arguments] =
            add(app_, "table", "Print the tables of saved runs", table_command);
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

    void add_compare() {
        auto [command, arguments] =
            add(app_, "compare", "Compare two builds, two saved runs, or the variants of one run",
                compare_command);
        command
            .add_option(
                "OPERAND", arguments.operands,
                "BASE and NEW, or one RUN: Google Benchmark's JSON or CSV, or folders of them")
            ->required()
            ->take_all();
        passed_on_ = &arguments.live.arguments;
        CLI::Option* const run = command.add_flag("--run", arguments.is_live,
                                                  "BASE and NEW are programs, to run by turns");
        command
            .add_option("--filter,--benchmark_filter", arguments.live.filter,
                        "Which benchmarks to run")
            ->needs(run)
            ->option_text("REGEX");
        command
            .add_option("--budget", arguments.live.budget_seconds,
                        "Time to run for; by default 2 s a benchmark, and at least 10 s")
            ->needs(run)
            ->check(CLI::Number)
            ->check(CLI::Range(0.001, 86400.0))
            ->option_text("SECONDS");
        command
            .add_flag("--no-instructions", arguments.live.skips_instructions,
                      "Do not count instructions under Valgrind afterwards")
            ->needs(run)
            ->option_text(" ");
        command
            .add_flag("--explain", arguments.explains,
                      "List the functions whose instructions changed most, by Valgrind")
            ->needs(run)
            ->option_text(" ");
        command
            .add_flag("--strict", arguments.is_strict,
                      "Also exit 1 if a row was removed, not run or not comparable")
            ->option_text(" ");
        add_share(command, "--threshold", arguments.options.threshold,
                  "A smaller change is none: 5% or 0.05");
        add_share(command, "--noise", arguments.options.noise,
                  "Drift to assume where there are too few processes; 20% for saved runs");
        CLI::Option* const metric =
            command
                .add_option("--metric", arguments.options.metric,
                            "real_time, cpu_time or a counter, in place of the default")
                ->option_text("NAME");
        const auto add_direction = [&](const char* name, bool is_higher, const char* help) {
            const auto set = [&options = arguments.options, is_higher] {
                options.higher_is_better = is_higher;
            };
            return command.add_flag_callback(name, set, help)->needs(metric)->option_text(" ");
        };
        CLI::Option* const higher =
            add_direction("--higher-is-better", true, "That metric is a rate, as *_per_second is");
        add_direction("--lower-is-better", false, "That metric is a cost, as a time is")
            ->excludes(higher);
        command
            .add_option("--against", arguments.against,
                        "With one RUN: the variant to compare the others with")
            ->option_text("VARIANT");
        command
            .add_option("--budgets", arguments.budgets_path, "Limits that NEW, or RUN, must keep")
            ->option_text("FILE");
        add_format(command, arguments.format);
        command.footer(
            "Examples:\n"
            "  tare compare --run old/bench new/bench --filter clock [-- their own flags]\n"
            "  tare compare base.json new.json\n"
            "  tare compare results/reference.json --against tsc");
    }

    void add_history() {
        CLI::App& history = *app_.add_subcommand(
            "history", "Keep nightly runs, find what changed in them, and draw them");
        history.require_subcommand(1);
        const auto add_one = [&](const char* name, const char* help,
                                 Outcome (*run_it)(const HistoryArguments&), const char* example) {
            const auto made = add(history, name, help, run_it);
            add_text(made.first, "--dir", made.second.folder, "DIR", "The history's folder")
                ->required();
            if (run_it != history_add_command) {
                add_share(made.first, "--threshold", made.second.threshold,
                          "A smaller change is none: 5% or 0.05");
            }
            made.first.footer(
                fmt::format("Example: tare history {} --dir history {}", name, example));
            return made;
        };
        auto [adding, run] =
            add_one("add", "Store a run", history_add_command, "run.json --commit 1a2b3c4");
        adding
            .add_option("RUN", run.run,
                        "Google Benchmark's JSON or CSV, or a folder with one for each process")
            ->required();
        add_text(adding, "--commit", run.commit, "SHA", "By default, the one that the run names");
        add_text(adding, "--date", run.date, "ISO",
                 "Its place in the history, unless the commit has one. By default, when it ran");

        auto [checking, check] = add_one(
            "check", "Find what changed, and exit 1 for an open regression or a broken budget",
            history_check_command, "--format json");
        add_format(checking, check.format);
        const char* const budgets_help = "Limits that the newest run must keep";
        add_text(checking, "--budgets", check.budgets_path, "FILE", budgets_help);

        auto [accepting, accept] =
            add_one("accept", "Let a regression stand", history_accept_command,
                    "--commit 1a2b3c4 --reason 'Needed for fork safety'");
        accepting.add_option("NAME", accept.name,
                             "The series. By default, all that the commit made worse");
        add_text(accepting, "--commit", accept.commit, "SHA", "The first that is affected")
            ->required();
        add_text(accepting, "--reason", accept.reason, "TEXT", "Why it may stay")->required();

        auto [reporting, report] = add_one("report", "Write the dashboard, a static site",
                                           history_report_command, "--out site");
        add_text(reporting, "--out", report.out_folder, "DIR", "The site's folder")->required();
        add_text(reporting, "--repository", report.repository, "URL",
                 "Link changes to their commits there");
        add_text(reporting, "--budgets", report.budgets_path, "FILE", budgets_help);
    }

    void add_summary() {
        auto [command, arguments] =
            add(app_, "summary", "Show where a trace's time went", summary_command);
        command.add_option("TRACE", arguments.paths, trace_help)->required()->take_all();
        add_summary_options(command, arguments, "rank, if there are several traces", "");
        command.footer(
            "Examples:\n  tare summary trace.json --group-by shape --sort total\n  tare summary "
            "rank*.json");
    }

    void add_diff() {
        auto [command, arguments] =
            add(app_, "diff", "Show which names' calls and times changed between two traces",
                diff_command);
        command.add_option("TRACE", arguments.paths, "BEFORE and AFTER, each as for tare summary")
            ->required()
            ->take_all();
        add_summary_options(command, arguments, "", "The figure whose largest change comes first");
        command.footer("Example: tare diff before.tare after.tare --tree");
    }

    void add_slowest() {
        auto [command, arguments] =
            add(app_, "slowest", "List the slowest calls of one name, and what took their time",
                slowest_command);
        command
            .add_option("OPERAND", arguments.operands,
                        "TRACE, or several as for tare summary, and then NAME")
            ->required()
            ->take_all();
        add_grouping(command, arguments.options.group_by,
                     "Keep only the slowest call of each group", "Group by the calls around it");
        add_choice(command, "--sort", arguments.options.sort_by, {"total", "self", "device"});
        add_correction(command, arguments.options.raw, arguments.intervals);
        add_limit(command, arguments.options.limit, "Calls to show; 0 is all. 10 by default");
        add_format(command, arguments.format);
        command.footer("Example: tare slowest run.tare parse --limit 3");
    }

    void add_merge() {
        auto [command, arguments] = add(
            app_, "merge", "Join traces into one timeline, or convert or cut one", merge_command);
        command.add_option("TRACE", arguments.paths, trace_help)->required()->take_all();
        add_text(command, "-o,--output", arguments.out_path, "OUT",
                 "A .tare, .json, .json.gz or .folded file")
            ->required();
        add_duration(command, "--from", arguments.cut.from_ns,
                     "Leave out what is over by this time after the start");
        add_duration(command, "--to", arguments.cut.to_ns, "Leave out what begins later");
        add_duration(command, "--min-duration", arguments.cut.least_ns, "Leave out shorter ranges");
        command.footer(
            "Examples:\n  tare merge rank*.json -o job.json\n  tare merge run.tare -o part.json "
            "--from 2s --to 3s --min-duration 1us");
    }

    void add_record() {
        auto [command, arguments] =
            add(app_, "record",
                "Run a program that has NVTX's ranges or tare's, and save them as a trace",
                record_command);
        recorded_ = &arguments.after_dashes;
        command
            .add_option("-o,--output", arguments.out_path,
                        "A .tare, .json, .json.gz or .folded file; %r is the rank")
            ->option_text("TRACE [trace.tare]");
        command
            .add_option("COMMAND", arguments.command, "The program, and after -- its arguments too")
            ->take_all();
        command.footer(
            "Example: tare record -o run.tare -- ./app --its-flag\nIt exits as the program did.");
    }

    CLI::App app_{"Records and reads traces, and judges benchmark results.", "tare"};
    Outcome outcome_;
    std::vector<std::string>* passed_on_ = nullptr;
    std::vector<std::string>* recorded_ = nullptr;
};

}  // namespace

Outcome run_command_line(int argc, char** argv) { return CommandLine{}.run(argc, argv); }

}  // namespace tare::harness
