#pragma once

#include <string>
#include <vector>

#include "harness/report/records.hpp"
#include "profiler/analysis/slowest.hpp"

namespace tare::harness {

/// The slowest calls of one name, of which there is at least one.
struct SlowestReport {
    const detail::Slowest& slowest;
    const detail::SlowestOptions& options;
    bool has_intervals;
    /// What cuts the slowest call out of the trace.
    std::string command;

    [[nodiscard]] Report for_people() const;
    [[nodiscard]] Table records() const;
    [[nodiscard]] Facts facts() const;
    [[nodiscard]] std::vector<std::string> warnings() const;
};

}  // namespace tare::harness
