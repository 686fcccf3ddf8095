#include "harness/judge/warnings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::harness {
namespace {

/// Rows that ran over 20% slower than the fastest of their table. Rows that took turns never do.
std::ptrdiff_t count_slowed(const Group& group) {
    constexpr double most_drift = 1.2;
    double fastest = std::numeric_limits<double>::infinity();
    for (const MarkedRow& marked : group.rows) {
        fastest = std::fmin(fastest, pace_ns(*marked.row));
    }
    return std::ranges::count_if(group.rows, [&](const MarkedRow& marked) {
        return pace_ns(*marked.row) > most_drift * fastest;
    });
}

/// One control in twenty misses the baseline by chance, so that alone is no cause for a warning.
bool is_far_from_baseline(const Row& control) {
    return std::abs(control.overhead.value) > 1.5 * control.overhead.half_width();
}

void warn_of_machine(const Run& run, std::ptrdiff_t slowed, std::vector<std::string>& warnings) {
    constexpr double most_lost_pct = 10;
    const std::ptrdiff_t measured = std::ranges::count_if(run.rows, &Row::is_measured);
    const std::ptrdiff_t interrupted = std::ranges::count_if(
        run.rows, [&](const Row& row) { return row[counter::noise_pct] > most_lost_pct; });
    if (interrupted * 10 > measured) {
        warnings.push_back(
            fmt::format("the machine is too noisy to trust: in {} of {} rows, over 10% of the time "
                        "went to interruptions. Close other programs and run again.",
                        interrupted, measured));
    }
    if (slowed * 10 > measured) {
        warnings.push_back(fmt::format(
            "these rows did not take turns, and the machine changed speed: {} of {} ran over 20% "
            "slower than others in their table. Close rows may be in the wrong order.",
            slowed, measured));
    }
}

void warn_of_row(const Row& row, std::vector<std::string>& warnings) {
    if (row[counter::whole_blocks] == 0) {
        warnings.push_back(fmt::format(
            "{} is too slow to fill a block in one sample, so its refills are overcharged.",
            short_name(row.name)));
    }
    if (row[counter::bound_ns] > 0 && std::abs(row[counter::total_error_pct]) > 10) {
        warnings.push_back(
            fmt::format("in {}, the corrected total is over 10% from the time with no profiler.",
                        short_name(row.name)));
    }
}

}  // namespace

std::vector<std::string> warnings_of(const Run& run, const std::vector<FamilyTables>& families) {
    std::vector<std::string> warnings;
    for (const char* key : {context_key::distrust, context_key::caveat}) {
        if (run.context.contains(key)) {
            warnings.push_back(run.fact(key));
        }
    }
    std::ptrdiff_t slowed = 0;
    std::vector<std::string> controls;
    for (const FamilyTables& family : families) {
        for (const Group& group : family.groups) {
            slowed += count_slowed(group);
            const MarkedRow* const control = group.find(control_variant);
            if (control != nullptr && is_far_from_baseline(*control->row)) {
                controls.push_back(fmt::format("{} differs by {:.2g} ns",
                                               short_name(control->row->name),
                                               control->row->overhead.value));
            }
        }
    }
    warn_of_machine(run, slowed, warnings);
    if (!controls.empty()) {
        warnings.push_back(
            fmt::format("a copy of the baseline does not tie with it, so no smaller difference "
                        "counts there: {}.",
                        fmt::join(controls, ", ")));
    }
    for (const Row& row : run.rows) {
        warn_of_row(row, warnings);
    }
    return warnings;
}

}  // namespace tare::harness
