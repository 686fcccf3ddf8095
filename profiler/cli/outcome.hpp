#pragma once

#include <string>
#include <vector>

#include "profiler/base/exit_status.hpp"
#include "profiler/render/format.hpp"

namespace tare::cli {

/// A subcommand's result. main() prints it, so nothing is printed for bad input.
struct Outcome {
    std::string output;
    int status = exit_ok;
    /// Printed to standard error, for output formats that cannot hold warnings.
    std::vector<std::string> warnings{};
};

/// In CSV or JSON.
inline Outcome for_programs(Format format, const Table& records,
                            const std::vector<std::string>& warnings, const Facts& facts,
                            const std::vector<NestedList>& other_lists = {}) {
    if (format == Format::csv) {
        return {render_csv(records), exit_ok, warnings};
    }
    return {render_json(records, warnings, facts, "rows", other_lists)};
}

}  // namespace tare::cli
