#pragma once

#include <string>
#include <vector>

#include "profiler/base/exit_status.hpp"

namespace tare::cli {

/// A subcommand's result. main() prints it, so nothing is printed for bad input.
struct Outcome {
    std::string output;
    int status = exit_ok;
    /// Printed to standard error, for output formats that cannot hold warnings.
    std::vector<std::string> warnings{};
};

}  // namespace tare::cli
