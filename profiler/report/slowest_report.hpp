#pragma once

#include <string>
#include <vector>

#include "profiler/analysis/slowest.hpp"
#include "profiler/render/format.hpp"

namespace tare::cli {

/// The slowest calls of one name, of which there is at least one.
struct SlowestReport {
    const detail::Slowest& slowest;
    const detail::SlowestOptions& options;
    bool has_intervals;
    /// The shell command that cuts the slowest call out of the trace.
    std::string command;

    [[nodiscard]] Report for_people() const;
    [[nodiscard]] Table records() const;
    [[nodiscard]] Facts facts() const;
    [[nodiscard]] std::vector<std::string> warnings() const;

    // The first parts of the report for people.
    [[nodiscard]] std::string verdict() const;
    [[nodiscard]] Table calls_table() const;
};

/// When and where one call ran, how long it took, and why.
std::string call_sentence(const detail::SlowCall& call);

std::string kept_calls_note(const detail::SlowRule& rule);

/// Its children and its native functions, if it has any. The titles call it `label`.
std::vector<Table> tables_inside(const detail::SlowCall& call, const std::string& label);

}  // namespace tare::cli
