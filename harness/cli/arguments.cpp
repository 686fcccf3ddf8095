// The only file that includes CLI11, which is slow to compile.

#include "harness/cli/arguments.hpp"

#include <memory>
#include <stdexcept>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace tare::harness {
namespace {

/// `words` are in the order of the enumeration.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const char* flag, Enum& value,
                        const std::vector<std::string>& words, const char* help = "") {
    const auto set = [&value, words](const std::string& word) {
        value = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
    };
    return command.add_option_function<std::string>(flag, set, help)
        ->check(CLI::IsMember(words))
        ->option_text(fmt::format("{} [{}]", fmt::join(words, "|"),
                                  words.at(static_cast<std::size_t>(value))));
}

void add_format(CLI::App& command, Format& format) {
    add_choice(command, "--format", format, {"text", "markdown", "csv", "json"},
               "csv and json are unrounded");
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "tare " TARE_VERSION);
        app_.require_subcommand(0, 1);
        app_.footer(
            "Exit status: 0 if all is well, 1 for a failed benchmark, 2 for bad input or usage.");
        add_table();
        add_summary();
    }

    Outcome run(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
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
            ->required();
        add_format(command, arguments.format);
        command.footer("Example: tare table results/reference.json --format markdown");
    }

    void add_summary() {
        auto [command, arguments] =
            add(app_, "summary", "Show where a trace's time went", summary_command);
        SummaryOptions& options = arguments.options;
        command
            .add_option("TRACE", arguments.path, "A Chrome trace from any tool, plain or gzipped")
            ->required();
        CLI::Option* const group = add_choice(command, "--group-by", options.group_by,
                                              {"name", "shape", "thread", "tree"});
        command
            .add_flag_callback(
                "--tree", [&options] { options.group_by = GroupBy::tree; }, "Show the call tree")
            ->excludes(group);
        add_choice(command, "--sort", options.sort_by,
                   {"name", "calls", "total", "self", "mean", "p50", "p99", "max"});
        command.add_flag(
            "--intervals", options.intervals,
            "Show each time from fully corrected for the profiler's cost to uncorrected");
        command
            .add_option("--limit", arguments.limit,
                        "Rows to show; 0 is all. 50 by default, and all in csv and json")
            ->check(CLI::NonNegativeNumber.description(""));
        add_format(command, arguments.format);
        command.footer("Example: tare summary trace.json --group-by shape --sort total");
    }

    CLI::App app_{"Reads traces and benchmark results.", "tare"};
    Outcome outcome_;
};

}  // namespace

Outcome run_command_line(int argc, char** argv) { return CommandLine{}.run(argc, argv); }

}  // namespace tare::harness
