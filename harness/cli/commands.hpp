#pragma once

#include <string>

#include <CLI/CLI.hpp>

#include "harness/exit_status.hpp"

namespace tare::harness {

/// What a command has to say. main() prints it, so nothing is printed for bad input.
struct Outcome {
    std::string output;
    int status = exit_ok;
};

/// Each adds a subcommand that fills `outcome`, or throws std::exception for bad input.
void add_table_command(CLI::App& app, Outcome& outcome);

}  // namespace tare::harness
