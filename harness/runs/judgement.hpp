#pragma once

#include <string>
#include <vector>

#include "harness/runs/run.hpp"

namespace tare::harness {

/// Code layout alone moves a time by up to this share, even with functions and loops aligned.
inline constexpr double layout_share = 0.01;

struct JudgedRow {
    Row row;
    /// Not told apart from the baseline.
    bool within_noise = false;
    /// Other rows with the same number, from 1, are not told apart from this one.
    int tie = 0;
};

/// The rows of one family on one scenario.
struct Group {
    std::string family;
    std::string scenario;
    std::vector<JudgedRow> rows;
    /// One uninstrumented iteration: the median over the rows. NaN if none was measured.
    double baseline_ns = 0;
};

/// One clock's own properties, pooled over the scenarios that it ran on.
struct ClockFacts {
    std::string variant;
    double read_ns;
    double step_ns;
    double true_ns;
    double recorded_ns;
};

/// What a run shows, and how far it can be trusted.
struct Judgement {
    std::vector<Group> groups;
    std::vector<ClockFacts> clocks;
    double floor_ns;  ///< NaN if nothing was measured.
    std::vector<std::string> warnings;
};

/// Rows run at different times, and an overhead may have moved as far as the machine's pace did.
double drift_ns(const Row& a, const Row& b);

Judgement judge(const Run& run);

}  // namespace tare::harness
