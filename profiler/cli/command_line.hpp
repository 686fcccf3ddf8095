#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiler/cli/outcome.hpp"
#include "profiler/render/format.hpp"

namespace tare::cli {

/// The parser of the tare command, to which each subcommand adds itself.
class CommandLine {
public:
    CommandLine();

    [[nodiscard]] CLI::App& root() { return app_; }

    /// Adds a subcommand, below `parent` if that is given. Returns its parser and its arguments.
    template <class Arguments>
    std::pair<CLI::App&, Arguments&> add(const char* name, const char* help,
                                         Outcome (*run_it)(const Arguments&),
                                         CLI::App* parent = nullptr) {
        const auto arguments = std::make_shared<Arguments>();
        CLI::App* const command = (parent != nullptr ? *parent : app_).add_subcommand(name, help);
        command->callback([this, arguments, run_it] { outcome_ = run_it(*arguments); });
        return {*command, *arguments};
    }

    /// Passes the arguments after "--" to `words` unparsed, for the programs that the subcommand
    /// runs. If `flag` is given, this applies only to a command line that has the flag.
    void pass_on(const CLI::App& command, std::vector<std::string>& words, std::string flag = "") {
        passed_on_[command.get_name()] = {&words, std::move(flag)};
    }

    /// Runs the subcommand that the arguments name. Throws std::exception for bad input.
    Outcome run(int argc, char** argv);

private:
    /// Returns how many arguments are left to parse.
    int split_off_passed_on(int argc, char** argv);

    CLI::App app_{"Records and reads traces, and judges benchmark results.", "tare"};
    Outcome outcome_;
    std::map<std::string, std::pair<std::vector<std::string>*, std::string>> passed_on_;
};

void add_trace_commands(CommandLine& line);

/// Set, before main(), by a build that has the benchmark suite.
inline void (*add_benchmark_commands)(CommandLine& line) = nullptr;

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

inline CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value,
                             const char* kind, const char* help) {
    return command.add_option(flag, value, help)->type_name(kind);
}

inline void add_format(CLI::App& command, Format& format) {
    add_choice(command, "--format", format, {"text", "markdown", "csv", "json"},
               "csv and json are unrounded");
}

}  // namespace tare::cli
