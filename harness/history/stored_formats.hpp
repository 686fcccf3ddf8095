#pragma once

#include <string>
#include <string_view>

#include "harness/history/record.hpp"

/// A history's two kinds of file. Parsing throws std::runtime_error with the place and the cause.
namespace tare::harness {

/// A regression that a maintainer has decided to live with.
struct Acceptance {
    std::string name;
    std::string commit;
    Date date;  ///< Of the first run that was affected.
    /// For an overhead, a share of the whole workload's time.
    double change;
    std::string reason;
    /// It also accepts that night's changes in instructions, and the changes of other series that
    /// are under the threshold as a share of the workload's time.
    bool covers_minor_changes = false;
};

std::string format_record(const Record& record);
Record parse_record(std::string_view text);

std::string format_acceptance(const Acceptance& acceptance);
Acceptance parse_acceptance(std::string_view text);

}  // namespace tare::harness
