#pragma once

#include "harness/cli/commands.hpp"

namespace tare::harness {

/// Parses the command line and runs what it asks for. Throws std::exception for bad usage.
Outcome run_command_line(int argc, char** argv);

}  // namespace tare::harness
