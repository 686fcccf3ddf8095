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
};

}  // namespace tare::cli
