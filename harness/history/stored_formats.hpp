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
    double change;
    std::string reason;
    /// False if it was written by a tare that judged an overhead by the workload's time. That tare
    /// did not show the commit's changes that were small by that measure, so it covers those too.
    bool is_alone = true;
};

std::string format_record(const Record& record);
Record parse_record(std::string_view text);

std::string format_acceptance(const Acceptance& acceptance);
Acceptance parse_acceptance(std::string_view text);

}  // namespace tare::harness
