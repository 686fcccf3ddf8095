#include <cerrno>
#include <cstdio>
#include <system_error>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/report/table.hpp"

namespace tare::harness {
namespace {

int run_command(int argc, char** argv) {
    CLI::App app{"Reads what tare's benchmarks saved.", "tare"};
    app.set_version_flag("--version", "tare " TARE_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "Exit status: 0 if all is well, 1 for a failed benchmark, 2 for bad input or usage.");
    Outcome outcome;
    add_table_command(app, outcome);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& error) {
        throw std::runtime_error{fmt::format("{}. See tare --help.", error.what())};
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return exit_bad_input;
    }
    fmt::print("{}", outcome.output);
    if (std::fflush(stdout) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot write the output"};
    }
    return outcome.status;
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    try {
        return tare::harness::run_command(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "tare: " << tare::harness::printable(error.what()) << '\n';
        return tare::harness::exit_bad_input;
    }
}
