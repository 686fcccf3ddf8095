#include "profiler/record/tsc_trust.hpp"

#include <fstream>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::detail {
namespace {

std::string first_line(const char* path, std::string_view prefix = {}) {
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(prefix)) {
            return line;
        }
    }
    return {};
}

bool has_word(const std::string& words, const std::string& word) {
    return (' ' + words + ' ').find(' ' + word + ' ') != std::string::npos;
}

}  // namespace

TscEvidence gather_tsc_evidence() {
    // The kernel's flags rather than CPUID, which Valgrind rewrites.
    const std::string flags = first_line("/proc/cpuinfo", "flags");
    return {has_word(flags, "constant_tsc") && has_word(flags, "nonstop_tsc"),
            first_line("/sys/devices/system/clocksource/clocksource0/current_clocksource"),
            first_line("/sys/devices/system/clocksource/clocksource0/available_clocksource")};
}

std::string_view tsc_problem(const TscEvidence& evidence) {
    if (evidence.current_clock_source == "tsc") {
        return {};
    }
    if (!evidence.invariant) {
        return "the system reports no invariant TSC";
    }
    // The kernel takes the TSC off this list when it finds the cores out of step.
    if (!evidence.available_clock_sources.empty() &&
        !has_word(evidence.available_clock_sources, "tsc")) {
        return "the kernel found the TSC unstable";
    }
    return {};
}

std::string_view tsc_unavailable() {
#if defined(__aarch64__)
    return {};  // The architecture gives all cores one counter, at one frequency.
#else
    static const std::string_view problem = tsc_problem(gather_tsc_evidence());
    return problem;
#endif
}

}  // namespace tare::detail
