#pragma once

#include <string>
#include <string_view>

namespace tare::detail {

/// What the CPU and the kernel say of the TSC. A file that cannot be read is empty.
struct TscEvidence {
    bool invariant = false;
    std::string current_clock_source;
    std::string available_clock_sources;
};

TscEvidence gather_tsc_evidence();

/// Why the TSC cannot be used as a clock; empty if it can.
std::string_view tsc_problem(const TscEvidence& evidence);

}  // namespace tare::detail
