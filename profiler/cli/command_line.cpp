#include "profiler/cli/command_line.hpp"

#include <stdexcept>

#include <tare/version.h>

namespace tare::cli {

CommandLine::CommandLine() {
    app_.set_version_flag("--version", "tare " TARE_VERSION_STRING);
    app_.require_subcommand(0, 1);
    app_.option_defaults()->take_last();
    add_trace_commands(*this);
    const bool has_suite = add_benchmark_commands != nullptr;
    if (has_suite) {
        add_benchmark_commands(*this);
    }
    app_.footer(fmt::format(
        "Examples:\n  tare record -- ./app\n  tare summary trace.tare\n{}\n\n"
        "Exit status: 0 if all is well; 1 for a regression, a failed benchmark or a\nbroken "
        "budget; 2 for bad input or usage.",
        has_suite
            ? "  tare cost -- ./app\n  tare compare --run old/bench new/bench\n  tare compare "
              "--help"
            : "\nFor cost, table, compare and history, build tare with -DTARE_BENCHMARKS=ON."));
}

Outcome CommandLine::run(int argc, char** argv) {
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

int CommandLine::split_off_passed_on(int argc, char** argv) {
    const std::vector<std::string> words{argv, argv + argc};
    const auto mark = std::ranges::find(words, "--");
    if (mark == words.end() || argc < 2 || !passed_on_.contains(words[1])) {
        return argc;
    }
    const auto& [receiver, flag] = passed_on_.at(words[1]);
    if (!flag.empty() && std::find(words.begin(), mark, flag) == mark) {
        return argc;
    }
    receiver->assign(mark + 1, words.end());
    return static_cast<int>(mark - words.begin());
}

}  // namespace tare::cli
